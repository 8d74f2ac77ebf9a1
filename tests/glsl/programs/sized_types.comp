#extension GL_EXT_shader_explicit_arithmetic_types : require
int width(int16_t x) { return 16; }
int width(int x) { return 32; }
int width(int64_t x) { return 64; }

void main()
{
   uint8_t byte = uint8_t(n[250]);
   put(ivec2(byte + uint8_t(10), byte + 10));   // => 4 260
   put(int(int8_t(byte)));                      // => -6
   int16_t small = 32767s;
   small += int16_t(n[1]);
   put(int(small));                             // => -32768
   int64_t large = 1l << n[40];
   put(ivec2(large >> 38, large + n[5]));       // => 4 5
   put(int(uint64_t(-n[1]) >> 60));             // => 15
   // A promotion is better than any other conversion.
   put(ivec3(width(small), width(int8_t(1)), width(large)));   // => 16 32 64
   float16_t coarse = float16_t(n[1]) + 0.0001hf;
   put(float(coarse));                          // => 1
   int values[3] = {5, 6, 7};
   put(values[uint8_t(n[2])] + values[int64_t(n[1])]);   // => 13
   switch (int8_t(byte)) {
   case -6: put(1); break;                      // => 1
   default: put(2);
   }
}
