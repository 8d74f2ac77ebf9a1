#include "vector3.h"
#include "workloads.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace tepui::bench {

using namespace test;

namespace {

std::vector<uint32_t> random_words(size_t count)
{
   std::vector<uint32_t> words(count);
   std::ranges::generate(words, std::mt19937(count));
   return words;
}

/// From -1 to 1.
std::vector<float> random_floats(size_t count)
{
   std::vector<float> floats;
   for (uint32_t word : random_words(count))
      floats.push_back(float(word % 2001) / 1000 - 1);
   return floats;
}

constexpr const char *n_body_source = R"(
   layout(local_size_x = 64) in;
   layout(binding = 0) readonly buffer source { vec4 bodies[]; };
   layout(binding = 1) writeonly buffer destination { vec4 pulls[]; };
   void main()
   {
      vec3 position = bodies[gl_GlobalInvocationID.x].xyz;
      vec3 pull = vec3(0.0);
      for (int i = 0; i < bodies.length(); i++) {
         vec3 offset = bodies[i].xyz - position;
         float inverse = inversesqrt(dot(offset, offset) + 0.01);
         pull += offset * (abs(bodies[i].w) * inverse * inverse * inverse);
      }
      pulls[gl_GlobalInvocationID.x] = vec4(pull, 0.0);
   })";

constexpr const char *matrix_product_source = R"(
   layout(local_size_x = 16, local_size_y = 16) in;
   layout(binding = 0) readonly buffer left { float a[]; };
   layout(binding = 1) readonly buffer right { float b[]; };
   layout(binding = 2) writeonly buffer destination { float product[]; };
   layout(push_constant) uniform constants { uint size; };
   shared float tile_a[16][16];
   shared float tile_b[16][16];
   void main()
   {
      uvec2 local = gl_LocalInvocationID.xy;
      uvec2 global = gl_GlobalInvocationID.xy;
      float sum = 0.0;
      for (uint start = 0; start < size; start += 16) {
         tile_a[local.y][local.x] = a[global.y * size + start + local.x];
         tile_b[local.y][local.x] = b[(start + local.y) * size + global.x];
         barrier();
         for (int k = 0; k < 16; k++)
            sum += tile_a[local.y][k] * tile_b[k][local.x];
         barrier();
      }
      product[global.y * size + global.x] = sum;
   })";

constexpr const char *reduction_source = R"(
   layout(local_size_x = 256) in;
   layout(binding = 0) readonly buffer source { uint words[]; };
   layout(binding = 1) buffer destination { uint total; };
   shared uint partial[256];
   void main()
   {
      uint local = gl_LocalInvocationID.x;
      uint sum = 0;
      for (uint i = 0; i < 8; i++)
         sum += words[(gl_WorkGroupID.x * 8 + i) * 256 + local];
      partial[local] = sum;
      barrier();
      for (uint span = 128; span > 0; span /= 2) {
         if (local < span)
            partial[local] += partial[local + span];
         barrier();
      }
      if (local == 0)
         atomicAdd(total, partial[0]);
   })";

constexpr const char *blur_source = R"(
   layout(local_size_x = 16, local_size_y = 8) in;
   layout(binding = 0, rgba8) readonly uniform image2D source;
   layout(binding = 1, rgba8) writeonly uniform image2D destination;
   layout(push_constant) uniform constants { ivec2 direction; };
   const float weights[5] = float[](70.0, 56.0, 28.0, 8.0, 1.0);
   void main()
   {
      ivec2 center = ivec2(gl_GlobalInvocationID.xy);
      vec4 sum = vec4(0.0);
      for (int i = -4; i <= 4; i++) {
         ivec2 tap = clamp(center + direction * i, ivec2(0), imageSize(source) - 1);
         sum += imageLoad(source, tap) * weights[abs(i)];
      }
      imageStore(destination, center, sum / 256.0);
   })";

constexpr const char *ray_marcher_source = R"(
   layout(local_size_x = 8, local_size_y = 8) in;
   layout(binding = 0) writeonly buffer destination { float shades[]; };
   float distance_at(vec3 p)
   {
      float ground = p.y + 1.0 + 0.1 * sin(p.x * 2.0) * cos(p.z * 2.0);
      vec2 cell = mod(p.xz, 3.0) - 1.5;
      return min(ground, length(vec3(cell.x, p.y, cell.y)) - 0.7);
   }
   void main()
   {
      uvec2 size = gl_NumWorkGroups.xy * 8;
      vec2 screen = (vec2(gl_GlobalInvocationID.xy) - vec2(size) * 0.5) / float(size.y);
      vec3 ray = normalize(vec3(screen.x, -screen.y - 0.2, 1.0));
      float shade = 0.0;
      float travelled = 0.0;
      for (int i = 0; i < 96 && travelled < 40.0; i++) {
         vec3 p = vec3(0.0, 1.5, 0.0) + ray * travelled;
         float left = distance_at(p);
         if (left < 0.002) {
            shade = distance_at(p + vec3(0.03, 0.04, 0.0)) * 20.0 * exp(-0.05 * travelled);
            break;
         }
         travelled += left;
      }
      shades[gl_GlobalInvocationID.y * size.x + gl_GlobalInvocationID.x] = shade;
   })";

double distance_at(vector3 p)
{
   const auto in_cell = [](double value) { return value - 3 * std::floor(value / 3) - 1.5; };
   const double ground = p.y + 1 + 0.1 * std::sin(p.x * 2) * std::cos(p.z * 2);
   return std::min(ground, vector3{in_cell(p.x), p.y, in_cell(p.z)}.length() - 0.7);
}

double march(vector3 ray)
{
   double travelled = 0;
   for (int i = 0; i < 96 && travelled < 40; i++) {
      const vector3 p = vector3{0, 1.5, 0} + ray * travelled;
      const double left = distance_at(p);
      if (left < 0.002)
         return distance_at(p + vector3{0.03, 0.04, 0}) * 20 * std::exp(-0.05 * travelled);
      travelled += left;
   }
   return 0;
}

constexpr int blur_width = 1920;
constexpr int blur_height = 1080;

double blurred(const std::vector<uint32_t> &texels, int x, int y, int channel)
{
   constexpr double weights[] = {70, 56, 28, 8, 1};
   double sum = 0;
   for (int down = -4; down <= 4; down++) {
      for (int across = -4; across <= 4; across++) {
         const uint32_t texel = texels[std::clamp(y + down, 0, blur_height - 1) * blur_width +
                                       std::clamp(x + across, 0, blur_width - 1)];
         sum += (texel >> 8 * channel & 0xff) * weights[std::abs(down)] * weights[std::abs(across)];
      }
   }
   return sum / (256 * 256);
}

} // namespace

workload n_body(workbench &bench)
{
   constexpr size_t count = 8192;
   const std::vector<float> bodies = random_floats(count * 4);
   const buffer pulls = bench.make_buffer(count * sizeof(vec4));
   const pipeline shader =
      bench.make_compute(n_body_source, {storage(bench.make_buffer(bodies)), storage(pulls)});
   const auto check = [=] {
      const std::vector<float> results = pulls.as<float>();
      const auto at = [](const std::vector<float> &all, size_t i) {
         return vector3{all[i * 4], all[i * 4 + 1], all[i * 4 + 2]};
      };
      return share_failing(count, 200, [&](size_t body) {
         vector3 pull;
         for (size_t i = 0; i < count; i++) {
            const vector3 offset = at(bodies, i) - at(bodies, body);
            const double square = offset.dot(offset) + 0.01;
            pull = pull + offset * (std::abs(bodies[i * 4 + 3]) / (square * std::sqrt(square)));
         }
         return (at(results, body) - pull).length() < 0.1;
      });
   };
   return {[=, &bench] { bench.dispatch(shader, count / 64); }, check};
}

workload matrix_product(workbench &bench)
{
   constexpr size_t size = 512;
   const std::vector<float> a = random_floats(size * size);
   const std::vector<float> b(a.rbegin(), a.rend());
   const buffer product = bench.make_buffer(size * size * sizeof(float));
   const pipeline shader =
      bench.make_compute(matrix_product_source, {storage(bench.make_buffer(a)),
                                                 storage(bench.make_buffer(b)), storage(product)});
   const auto record = [=, &bench] {
      bench.push(shader, uint32_t(size));
      bench.dispatch(shader, size / 16, size / 16);
   };
   const auto check = [=] {
      const std::vector<float> results = product.as<float>();
      return share_failing(size * size, 5000, [&](size_t index) {
         double sum = 0;
         for (size_t k = 0; k < size; k++)
            sum += double(a[index / size * size + k]) * b[k * size + index % size];
         return std::abs(results[index] - sum) < 1e-3;
      });
   };
   return {record, check};
}

workload reduction(workbench &bench)
{
   const std::vector<uint32_t> words = random_words(1 << 23);
   const buffer total = bench.make_buffer(sizeof(uint32_t));
   const pipeline shader =
      bench.make_compute(reduction_source, {storage(bench.make_buffer(words)), storage(total)});
   const auto record = [=, &bench, groups = words.size() / 2048] {
      vkCmdFillBuffer(bench.commands, total.handle, 0, VK_WHOLE_SIZE, 0);
      bench.barrier();
      bench.dispatch(shader, groups);
   };
   const uint32_t expected = std::accumulate(words.begin(), words.end(), 0U);
   return {record, [=] { return double(total.as<uint32_t>()[0] != expected); }};
}

workload blur(workbench &bench)
{
   const image_options shape{.extent = {blur_width, blur_height, 1}};
   const image source = bench.make_image(shape);
   const image between = bench.make_image(shape);
   const image result = bench.make_image(shape);
   const std::vector<uint32_t> texels = random_words(size_t(blur_width) * blur_height);
   bench.write(source, texels);
   const std::array<pipeline, 2> passes{
      bench.make_compute(blur_source, {storage(source.view), storage(between.view)}),
      bench.make_compute(blur_source, {storage(between.view), storage(result.view)})};
   const auto record = [=, &bench] {
      for (int axis = 0; axis < 2; axis++) {
         bench.push(passes[axis], std::array{1 - axis, axis});
         bench.dispatch(passes[axis], blur_width / 16, blur_height / 8);
      }
   };
   const auto check = [=, &bench] {
      const std::vector<uint32_t> results = bench.read(result);
      return share_failing(results.size(), 20000, [&](int index) {
         const int channel = index % 4;
         const double expected = blurred(texels, index % blur_width, index / blur_width, channel);
         return std::abs((results[index] >> 8 * channel & 0xff) - expected) <= 1.5;
      });
   };
   return {record, check};
}

workload ray_marcher(workbench &bench)
{
   constexpr size_t width = 1024;
   constexpr size_t height = 768;
   const buffer shades = bench.make_buffer(width * height * sizeof(float));
   const pipeline shader = bench.make_compute(ray_marcher_source, {storage(shades)});
   const auto check = [=] {
      const std::vector<float> results = shades.as<float>();
      return share_failing(width * height, 10000, [&](size_t index) {
         const size_t row = index / width;
         const vector3 ray{(index % width - width * 0.5) / height, 0.3 - double(row) / height, 1};
         return std::abs(results[index] - march(ray.normalized())) < 0.05;
      });
   };
   return {[=, &bench] { bench.dispatch(shader, width / 8, height / 8); }, check, 0.002};
}

} // namespace tepui::bench
