#pragma once

#include "compiler/ir/shader.h"
#include "compiler/llvm/builder.h"
#include "util/diagnostics.h"

namespace tepui {

/// A scalar or vector of the tree, as LLVM scalars.
class components {
public:
   components() = default;
   components(std::initializer_list<llvm_value> scalars)
   {
      for (llvm_value scalar : scalars)
         push_back(scalar);
   }

   void push_back(llvm_value scalar)
   {
      assert(count < 4);
      values[count++] = scalar;
   }
   unsigned size() const { return count; }
   bool empty() const { return count == 0; }
   llvm_value &operator[](unsigned index) { return values[index]; }
   llvm_value operator[](unsigned index) const { return values[index]; }
   llvm_value *begin() { return values; }
   llvm_value *end() { return values + count; }
   const llvm_value *begin() const { return values; }
   const llvm_value *end() const { return values + count; }

private:
   llvm_value values[4] = {};
   unsigned count = 0;
};

/// A resource variable, or an element of an array of them.
struct descriptor_reference {
   const ir_variable *variable = nullptr;
   /// Flattened, in 32 bits.
   llvm_value index = nullptr;
   /// The index is `nonuniform`, and may really differ within a subgroup.
   bool is_divergent = false;
};

enum class memory_space : uint8_t { block, address, shared };

struct memory_place {
   memory_space space;
   /// A uniform buffer, storage buffer or the push constants.
   descriptor_reference block;
   llvm_value address = nullptr;
   /// In bytes, and 32 bits.
   llvm_value offset = nullptr;
   ir_access access;
   /// All invocations of a subgroup name the same place.
   bool is_uniform = false;
};

struct texture_call {
   opcode op;
   image_shape shape;
   const ir_type *result = nullptr;
   descriptor_reference image;
   /// The image itself, if that is a combined descriptor.
   descriptor_reference sampler;
   /// By texture_role, and empty where absent.
   components operands[texture_role_count];
   /// The four pairs of texture_role::offsets.
   components gather_offsets[4];

   const components &operator[](texture_role role) const { return operands[unsigned(role)]; }
   bool has(texture_role role) const { return !(*this)[role].empty(); }
};

struct atomic_call {
   opcode op;
   base_type base;
   ir_memory_order order;
   /// Null for a load.
   llvm_value value = nullptr;
   llvm_value expected = nullptr;

   /// Unless it is a load or store.
   atomic_operation operation() const;
};

struct output_value {
   const ir_variable *variable;
   /// Flattened; null where nothing was written.
   std::vector<llvm_value> scalars;
};

/// What the emitter leaves to a machine: the ABI, descriptors, memory, textures and all that is
/// between invocations. Any of these may add blocks, and refuse() what the machine lacks.
class shader_target {
public:
   shader_target(llvm_builder &build, diagnostics &log, std::string_view name)
      : build(build), log(log), name(name)
   {
   }

   /// Starts the function.
   virtual void begin() = 0;
   /// Hands on the outputs, at the end of the function.
   virtual void end(std::span<const output_value> outputs) = 0;
   /// One scalar, by its flattened index.
   virtual llvm_value read_input(const ir_variable &input, uint32_t component) = 0;
   virtual llvm_value interpolate(opcode op, const ir_variable &input, uint32_t component,
                                  const components &where) = 0;

   /// One component of an operation, if the machine has a better way than the emitter's, or else
   /// null. `base` is that of the last operand of type T.
   virtual llvm_value arithmetic(opcode op, base_type base, value_list operands) = 0;

   /// One component of a `convert`, likewise.
   virtual llvm_value conversion(llvm_value, base_type /*from*/, base_type /*to*/)
   {
      return nullptr;
   }

   virtual unsigned constant_address_space() const = 0;
   virtual components load(const memory_place &place, const ir_type *type) = 0;
   virtual void store(const memory_place &place, const components &value) = 0;
   virtual llvm_value atomic(const memory_place &place, const atomic_call &call) = 0;
   /// The size of a storage buffer, in bytes.
   virtual llvm_value block_size(const descriptor_reference &block) = 0;

   virtual components texture(const texture_call &call) = 0;
   virtual llvm_value texel_atomic(const texture_call &texel, const atomic_call &call) = 0;

   /// Ends the invocations where the condition holds. The code after it must be harmless to them.
   virtual void discard(llvm_value condition) = 0;
   /// Any other operation that is a statement: barriers, derivatives, subgroup operations.
   virtual components effect(const ir_expression &operation,
                             std::span<const components> operands) = 0;
   /// True, in a way that LLVM cannot see; or null if its idea of a loop does no harm here.
   virtual llvm_value opaque_true() = 0;

   /// Abandons the compile, at the statement that is being emitted.
   [[noreturn]] void refuse(std::string_view what) const
   {
      log.fatal(location, "{} is not supported on {}", what, name);
   }

   llvm_builder &build;
   diagnostics &log;
   const std::string_view name;
   source_location location;

protected:
   ~shader_target() = default;
};

} // namespace tepui
