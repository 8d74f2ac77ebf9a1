#pragma once

#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/token.h"

namespace tepui::glsl {

struct user_function;
struct subroutine_type;

enum class symbol_kind : uint8_t {
   /// Or a member of a block that has no instance name.
   variable,
   constant,
   type,
   function,
   subroutine_type,
   subroutine_uniform,
   block_name,
   /// Its declaration had an error, or it has none: uses say nothing more.
   invalid,
};

struct symbol {
   symbol_kind kind = symbol_kind::invalid;
   precision_level precision = precision_level::highp;
   builtin_view view = builtin_view::itself;
   builtin_block block = builtin_block::none;
   /// For a built-in, the `redeclaration` bits.
   uint8_t redeclarations = 0;
   /// For the name of a block, a bit for each interface that has such a block.
   uint8_t interfaces = 0;
   bool is_used : 1 = false;
   bool is_nonuniform : 1 = false;
   bool is_redeclared : 1 = false;
   /// A `const` that only specialization constants keep from being folded.
   bool is_specialized : 1 = false;
   /// 0 for built-ins, and 1 at global scope.
   uint32_t depth = 0;
   /// Of the block in `variable`, or -1.
   int32_t member = -1;
   source_location declared_at;
   identifier *name = nullptr;
   symbol *hidden = nullptr;

   ir_variable *variable = nullptr;
   union {
      ir_expression *constant = nullptr;
      const ir_type *type;
      user_function *overloads;
      subroutine_type *subroutine;
   };

   bool is_builtin() const { return depth == 0; }
};

/// What each name means here, and the default precisions, which have the same scopes.
class symbol_table {
public:
   explicit symbol_table(arena &memory);
   ~symbol_table();

   class scope {
   public:
      explicit scope(symbol_table &table);
      scope(const scope &) = delete;
      ~scope();

   private:
      symbol_table &table;
      size_t symbol_count;
      size_t precision_count;
   };

   bool is_global() const { return depth == 1; }
   bool is_in_this_scope(const symbol &entry) const { return entry.depth == depth; }

   symbol *find(const identifier *name) const
   {
      return name->id < visible.size() ? visible[name->id] : nullptr;
   }
   /// Hides whatever had the name, until the scope ends.
   symbol *add(symbol_kind kind, identifier *name, source_location at);
   /// Outside all scopes. Nothing may have the name yet.
   symbol *add_builtin(symbol_kind kind, identifier *name);
   /// For good, under all that has the name: GLSL 1.10 may declare a function within another.
   symbol *add_global(symbol_kind kind, identifier *name, source_location at);
   std::span<symbol *const> all_visible() const { return visible; }

   /// The index of a structure's member, or -1.
   int32_t find_member(const ir_type *structure, const identifier *name);

   /// The type is `float`, `int` or an opaque type.
   void set_default_precision(const ir_type *type, precision_level level);
   precision_level default_precision(const ir_type *type) const;

private:
   struct precision_default {
      const ir_type *type;
      precision_level level;
      uint32_t depth;
   };
   struct member_index;

   symbol *&slot(const identifier *name);
   symbol *create(symbol_kind kind, identifier *name, source_location at, uint32_t at_depth);

   arena &memory;
   std::vector<symbol *> visible;
   std::vector<symbol *> locals;
   std::vector<precision_default> precisions;
   std::unique_ptr<member_index> members;
   uint32_t depth = 1;
};

/// Picks the name that is nearest to a mistyped one.
class suggestion {
public:
   suggestion(std::string_view typed, const diagnostics &log);

   void consider(std::string_view name);
   /// "; did you mean 'name'?", or nothing.
   std::string text() const;

private:
   std::string_view typed;
   bool is_wanted;
   std::string_view best;
   size_t best_distance = SIZE_MAX;
};

} // namespace tepui::glsl
