#version 460
layout(binding = 1) buffer Outputs { float got[]; };
int next = 0;
void put(float value) { got[next++] = value; }
void put(vec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }

layout(binding = 0) readonly buffer Inputs { vec4 given[]; };

void put(uint bits) { put(float(bits & 0xffffu)); put(float(bits >> 16)); }

void main()
{
   for (int i = 0; i <= 32; i++) {
      vec4 v = given[i] / 5.0;
      uint word = floatBitsToUint(given[i].x + 0.1) * 2654435761u;
      put(packUnorm4x8(v));
      put(packSnorm4x8(v));
      put(packUnorm2x16(v.xy));
      put(packSnorm2x16(v.zw));
      put(packHalf2x16(v.yz));
      put(unpackUnorm4x8(word));
      put(unpackSnorm4x8(word | 0x80u));
      put(vec4(unpackUnorm2x16(word), unpackSnorm2x16(word)));
      put(unpackHalf2x16(word & 0xbfffbfffu).xyxy);

      int offset = (32 - i) / 2;
      put(bitfieldExtract(word, offset, i));
      put(uint(bitfieldExtract(ivec2(word, ~word), offset, i).y));
      put(bitfieldInsert(word, 0x12345678u, offset, i));
      put(uint(bitfieldInsert(ivec2(word), ivec2(-1, 5), 32 - i, i).x));
      put(vec4(sign(int(word)), any(lessThan(v, vec4(-1))), all(lessThan(v, vec4(1))), 0));
   }
}
