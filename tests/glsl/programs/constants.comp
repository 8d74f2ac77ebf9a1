layout(local_size_x_id = 7) in;
layout(constant_id = 0) const int count = 3;
layout(constant_id = 1) const float scale = 0.5;
layout(constant_id = 2) const bool is_on = true;
const int derived = is_on ? count * 2 + 1 : -1;
const ivec2 pair = ivec2(count, derived).yx;
const float not_for_spirv = scale * count;

struct Entry { int key; vec2 values[2]; };
const Entry table[] = {{1, {{2, 3}, {4, 5}}}, {6, {{7, 8}, {9, 10}}}};
const int size = int(length(vec2(3, 4))) + table[1].key - table.length();

shared int per_lane[gl_WorkGroupSize.x][count];

void main()
{
   put(ivec4(count, derived, pair));      // => 3 7 7 3
   put(not_for_spirv);                    // => 1.5
   float sized[derived];
   for (int i = 0; i < sized.length(); i++)
      sized[i] = i * scale;
   put(sized[n[6]]);                      // => 3
   per_lane[0][n[2]] = 4;
   put(ivec3(per_lane.length(), per_lane[0].length(), per_lane[0][2]));   // => 1 3 4

   int fixed_size[size];
   put(fixed_size.length());              // => 9
   put(table[n[1]].values[n[0]]);         // => 7 8
   put(table[0].values[n[1]].y);          // => 5
   put(table[n[1]].key);                  // => 6
   const int late = n[4] * 2;
   put(late);                             // => 8

   int implicit[];
   implicit[2] = n[9];
   implicit[0] = 1;
   put(implicit[2] + implicit[0]);        // => 10
}
