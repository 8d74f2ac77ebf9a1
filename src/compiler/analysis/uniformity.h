#pragma once

#include "compiler/ir/shader.h"

#include <memory>

namespace tepui {

/// Which values of a lowered shader are the same in all invocations of a subgroup that compute them
/// together.
///
/// This is the divergence analysis of Coutinho et al. (2011). One walk builds the dependence graph
/// of the shader's gated SSA form, in which a value at a join also depends on the branches that
/// lead there. What an invocation's own inputs reach in that graph is divergent.
class uniformity {
public:
   explicit uniformity(const ir_shader &shader);
   ~uniformity();

   /// For any value in the shader, at its statement.
   bool is_uniform(const ir_expression &value) const;
   /// Of a variable that the loop writes, at the start of each trip.
   bool is_uniform_in(const ir_loop &loop, const ir_variable &variable) const;
   /// Whether all invocations that come to the end of a block, switch or loop, or to a loop's
   /// continuing part, do so together.
   bool arrive_together(const ir_statement &statement, bool is_continuing) const;

private:
   class graph;
   std::unique_ptr<graph> dependences;
};

} // namespace tepui
