#pragma once

#include "compiler/glsl/link/declarations.h"

namespace tepui::glsl {

/// A stage's inputs or outputs: which variable has each 32-bit component of each location.
class location_map {
public:
   struct cell {
      const ir_variable *variable = nullptr;
      base_type base = base_type::none;
      interpolation_mode interpolation = interpolation_mode::none;
      bool is_centroid : 1 = false;
      bool is_sample : 1 = false;
      bool is_patch : 1 = false;
      bool is_per_primitive : 1 = false;
   };

   location_map(const linked_stage &stage, variable_mode mode, diagnostics &log);

   /// The stage's variables of this mode, without built-ins.
   std::span<ir_variable *const> variables() const { return declared; }
   /// Whether it or its members have locations.
   static bool is_placed(const ir_variable &variable);
   /// The locations that it would take, one after another.
   uint32_t length_of(const ir_variable &variable) const;

   /// Enters a variable that has its locations, and reports what it collides with.
   void add(const ir_variable &variable);
   /// The first location from `first` on, with `count` that are wholly free.
   uint32_t find_free(uint32_t first, uint32_t count) const;
   /// One past the last location in use.
   uint32_t end() const { return std::max(rows[0].size(), rows[1].size()) / 4; }

   /// Four cells for each location, up to the last in use. Dual-source outputs, and in OpenGL those
   /// per patch, have a second row of locations to themselves.
   std::span<const cell> cells(unsigned row) const { return rows[row]; }

private:
   /// These return whether they found no fault.
   bool add_value(const ir_variable &variable, const ir_type *type, const ir_qualifiers &qualifiers,
                  uint32_t &location);
   bool add_vector(const ir_variable &variable, const ir_type *type,
                   const ir_qualifiers &qualifiers, uint32_t &location);
   bool claim(const cell &claimed, unsigned row, uint32_t index);

   const linked_stage &stage;
   diagnostics &log;
   bool is_opengl_vertex_input;
   std::vector<ir_variable *> declared;
   std::vector<cell> rows[2];
};

} // namespace tepui::glsl
