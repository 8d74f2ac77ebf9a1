#version 460
layout(binding = 1) buffer Outputs { float got[]; };
int next = 0;
void put(float value) { got[next++] = value; }
void put(vec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }

struct Part { vec3 direction; bool is_on; float weights[3]; mat2 turn; };
struct Pair { float first[2]; float second[2]; };

layout(binding = 0, std140) buffer Inputs {
   Part parts[3];
   bvec3 flags;
   float many[70];
   Part rest[];
};

const Pair table[2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};

void main()
{
   int one = int(many[0] > -99.0);
   Part part = parts[one];
   parts[one] = rest[one + 1];
   put(vec4(part.direction, part.is_on));
   put(part.weights[one] + part.turn[one][one] + rest.length());
   rest[0] = part;
   flags.xz = not(flags.yx);

   // Large enough to be copied by a loop.
   float copy[70] = many;
   many[69] = 0.5;
   put(copy[69] + copy[one * 33]);
   copy[one] = 99.0;
   many = copy;

   Pair pair = table[one];
   pair = Pair(pair.second, pair.first);
   put(vec4(pair.first[0], pair.second[one], table[1 - one].second[one], pair == table[1]));
   put(float[](part.weights[0], 2.5, copy[3])[one + 1]);
   if (one == 1)
      return;
   put(1.0);
}
