#include "compiler/glsl/preprocessor.h"
#include "support/files.h"
#include "util/diagnostics.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <gtest/gtest.h>

#include <map>

namespace tepui::glsl {
namespace {

using namespace std::string_literals;

class memory_files : public include_resolver {
public:
   include_result resolve(std::string_view requested, include_kind kind, std::string_view requester,
                          uint32_t depth) override
   {
      requests +=
         fmt::format("{} {} {} {};", requested, kind == include_kind::quoted, requester, depth);
      const auto found = files.find(std::string(requested));
      if (found == files.end())
         return {};
      return {true, found->first, "", found->second};
   }

   std::string requests;
   std::map<std::string, std::string> files = {
      {"a.h", "a __LINE__"},
      {"dir\\b.h", "b\n#include <a.h>\n"},
      {"once.h", "\xef\xbb\xbf#pragma once\r\nonce\r\n"},
      {"open.h", "#if 1\n"},
      {"close.h", "#endif\n"},
      {"self.h", "#include \"self.h\"\n"},
      {"wide.h", "\xff\xfex\0"s},
      {"bad.h", "\n @"},
   };
};

struct outcome {
   /// With a space between each two.
   std::string tokens;
   std::string messages;
   uint32_t errors = 0;
   std::optional<shader_stage> stage;
   std::vector<std::string> included;
};

preprocessor_options for_opengl()
{
   return {.target = target_environment::opengl};
}

outcome run(const std::string &source, preprocessor_options options = for_opengl())
{
   source_map sources;
   diagnostics log(sources);
   memory_files files;
   if (!options.includes)
      options.includes = &files;
   outcome result;
   try {
      preprocessor tokens("main", source, options, log);
      if (tokens.has_stage())
         result.stage = tokens.dialect().stage;
      for (token next = tokens.next(); !next.is(token_kind::end_of_file); next = tokens.next())
         result.tokens.append(result.tokens.empty() ? "" : " ").append(next.spelling());
      result.included = tokens.included_files();
   } catch (const compile_abandoned &) {
   }
   result.messages = log.render();
   result.errors = log.error_count();
   return result;
}

std::string print(const std::string &source)
{
   source_map sources;
   diagnostics log(sources);
   memory_files files;
   preprocessor_options options = for_opengl();
   options.includes = &files;
   return preprocessor("main", source, options, log).print();
}

std::string repeat(const std::string &text, size_t count)
{
   std::string result;
   for (size_t i = 0; i < count; i++)
      result += text;
   return result;
}

struct example {
   std::string source;
   std::string expected;
};

const example accepted[] = {
   {"", ""},
   {"a+++b<<=c>>d^^e!=f", "a ++ + b <<= c >> d ^^ e != f"},
   {"0xe+1 1.e-3lf .5 1.0.xx 1e 7u", "0xe + 1 1.e-3lf .5 1.0 . xx 1e 7u"},
   {R"(f("a \" // b"))", R"(f ( a \" // b ))"},
   {"a/**/b/*/ */c // d\re", "a b c e"},
   {"a // \0 \xff\nb /* \0 */ c\0"s, "a b c"},
   {"fo\\\no 1\\\r\n2 +\\\r= /\\\n* x *\\\n/ // a\\\nb\n__LINE__", "foo 12 += 8"},
   {"/* a */ # /* b\n */ define A 1\n#\nA", "1"},
   {"#define F(x, y) y x\nF((a, b), c) F(,) F\n(1,\n2) F", "c ( a , b ) 2 1 F"},
   {"#define F() x\n#define G (y)\nF() G", "x ( y )"},
   {"#define A A B\n#define B A\nA", "A A"},
   {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
   {"#define x 2\n#define f(a) f(x * (a))\n#define z z[0]\n#define g f\n#define t(a) a\n"
    "f(f(z)) t(t(g)(0) + t)(1)",
    "f ( 2 * ( f ( 2 * ( z [ 0 ] ) ) ) ) f ( 2 * ( 0 ) ) + t ( 1 )"},
   {"#define F(x) x\n#define OPEN F(\nOPEN 1)", "1"},
   {"#define F(x) x\n#define M -\n-M F(+)+ F(1)F(2)", "- - + + 1 2"},
   {"#define F(x) x\nF(\n#ifdef F\na\n#else\nb\n#endif\n)", "a"},
   {"#define t(x,y,z) x ## y ## z\nt(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(,,1) t(,,) t(a b,c d,e)",
    "123 45 67 89 1 a bc de"},
   {"#define A 1\n#define A2 3\n#define P(x) x##2 x\n#define Q(x) P(x)\nP(A) Q(A)", "3 1 12 1"},
   {"#define P(a, b) a##b\nP(<,<=) P(1.,5f) P(x,1)", "<<= 1.5f x1"},
   {"#define A  1 +  2\n#define A 1 /**/ + 2 \n#undef A\n#undef A\nA", "A"},
   {"#if 1+2*3==7 && -1<0 && -1>0u && 010==8 && 0x10>>1==8 && (~0&3)==3 && 7%4==3\ny\n#endif", "y"},
   {"#if (-9223372036854775807-1)/-1 && 1<<64==0 && -8>>70==-1 && !(2^2|0)\ny\n#endif", "y"},
   {"#if 0 && 1/0 || 1 || 1%0\ny\n#endif", "y"},
   {"#define A B\n#if defined A && defined(A) && !defined B && !C\ny\n#endif", "y"},
   {"#version 300 es\n#if 1 || UNKNOWN\ny\n#endif", "y"},
   {"#if 0\n#bad ' @\n#if (\n#else x\n#endif\n/*\n#endif\n*/\"/*\"\n#elif 1\ny\n#elif 1/0\n#else\n"
    "#endif",
    "y"},
   {"__VERSION__ __FILE__ GL_ES GL_core_profile VULKAN", "110 0 GL_ES GL_core_profile VULKAN"},
   {"//\n#version 310 es\n__VERSION__ GL_ES GL_OES_geometry_shader GL_ARB_gpu_shader5",
    "310 1 1 GL_ARB_gpu_shader5"},
   {"#version 150 compatibility\nGL_compatibility_profile GL_FRAGMENT_PRECISION_HIGH", "1 1"},
   {"#version 330\n#define L __LINE__\n#line 2*5 3\n__LINE__ __FILE__\nL", "10 3 11"},
   {"#version 120\n#line 10\n__LINE__", "11"},
   {"#pragma anything ' @\n#pragma\n#pragma debug(maybe)\nx", "x"},
   {"#include \"dir\\b.h\"\n#define H \"a.h\"\n#include H\n__LINE__", "b a 1 a 1 4"},
   {"#include <once.h>\n#include \"once.h\" // again", "once"},
};

/// Each has one error.
const example refused[] = {
   {"a /* b", "1:3: error: unterminated comment"},
   {"a\\\nb @", "2:3: error: unexpected '@'"},
   {"a # b", "a directive must begin its line"},
   {"a \\ \nb", "nothing may follow a line continuation"},
   {"a\xc2\xa0"
    "b",
    "no-break space"},
   {"caf\xc3\xa9", "unexpected non-ASCII text"},
   {"ab\0c"s, "unexpected byte 0x00"},
   {"\"a\nb", "no closing quote"},
   {"\xff\xfe#\0"s, "main: error: the file is encoded as UTF-16"},
   {"#\0v\0"s, "UTF-16"},
   {"#include <wide.h>", "wide.h: error: the file is encoded as UTF-16"},
   {"#defin A", "unknown preprocessor directive 'defin'"},
   {"#error no  \"good\"", "error: #error no \"good\""},
   {"#define", "expected a macro name"},
   {"#define GL_A", "reserved"},
   {"#define __LINE__ 1", "predefined"},
   {"#version 100\n#undef __VERSION__", "predefined"},
   {"#define defined", "cannot be the name"},
   {"#define F(a, a)", "duplicate macro parameter"},
   {"#define F(a", "expected ',' or ')'"},
   {"#define F(a,)", "expected a macro parameter"},
   {"#define F(...)", "variadic"},
   {"#define F(a) #a", "no '#' operator"},
   {"#define F(a) a ##", "needs a token on each side"},
   {"#version 300 es\n#define F(a) a ## a", "no '##' operator"},
   {"#define A 1+2\n#define A 1 + 2", "redefined"},
   {"#define F(a) a\n#define F(b) b", "redefined"},
   {"#define F(a) a\nF(1, 2)", "takes 1 argument, but is given 2"},
   {"#define F(a) a\nF(1", "no closing ')'"},
   {"#define F(a) a\n#if F(1\n#endif", "no closing ')'"},
   {"#define P(a, b) a##b\nP(/,*)", "does not give one token"},
   {"#define P(a, b) a##b\nP(/,/)", "does not give one token"},
   {"#if\n#endif", "expected an integer expression"},
   {"#if 1.0\n#endif", "expected an integer expression"},
   {"#if 09\n#endif", "invalid integer"},
   {"#if 1 ? 1 : 0\n#endif", "unexpected '?'"},
   {"#if (1\n#endif", "expected ')'"},
   {"#if defined(\n#endif", "expected a macro name"},
   {"#if 1 % 0\n#endif", "division by zero"},
   {"#version 100\n#if A\n#endif", "'A' is not defined"},
   {"#ifdef A B\n#endif", "unexpected 'B'"},
   {"#if 0\n#endif A", "unexpected 'A'"},
   {"#if 0\n#else\n#elif 1\n#endif", "#elif after #else"},
   {"#if 0", "1:2: error: this conditional has no #endif"},
   {"#else", "#else without #if"},
   {"#include <open.h>", "open.h:1:2: error: this conditional has no #endif"},
   {"#if 1\n#include <close.h>\n#endif", "#endif without #if"},
   {"#include <bad.h>", "bad.h:2:2: error"},
   {"#include <none.h>", "cannot include <none.h>: file not found"},
   {"#include a.h", "expected \"file\" or <file>"},
   {"#include <self.h>", "include itself"},
   {"#line", "expected an integer expression"},
   {"#line -1", "#line takes numbers"},
   {"#line 1 \"f\"", "requires GL_GOOGLE_cpp_style_line_directive or"},
   {"#version 450\n#extension GL_GOOGLE_include_directive : require\n#line 7 \"f\"\n@", "f:7:1:"},
   {"#version 451", "no version 451"},
   {"#version 4294967746", "no version"},
   {"#version 300", "must be followed by 'es'"},
   {"#version 330 es", "not a version of GLSL ES"},
   {"#version 130 core", "takes no profile"},
   {"#define A\n#version 450", "before anything else"},
   {"#extension GL_none : require", "GL_none is not supported"},
   {"#extension GL_EXT_ray_query : require", "not supported in GLSL 1.10 for OpenGL"},
   {"#extension all : enable", "only 'warn' or 'disable'"},
   {"#extension all disable", "expected ':'"},
   {"x\n#extension all : disable", "before any declaration"},
   {"{\n#pragma debug(on)\n}", "inside a function"},
   {"#pragma shader_stage(pixel)", "unknown stage 'pixel'"},
   {"x\n#pragma shader_stage(vertex)", "before any declaration"},
   {"#pragma shader_stage(vertex)\n#pragma shader_stage(compute)", "conflicts"},
};

void expect_refusal(const outcome &result, const std::string &message)
{
   EXPECT_EQ(result.errors, 1U) << result.messages;
   EXPECT_NE(result.messages.find(message), std::string::npos) << result.messages;
}

TEST(preprocessor, gives_the_tokens_that_the_specification_asks_for)
{
   for (const example &entry : accepted) {
      const outcome result = run(entry.source);
      EXPECT_EQ(result.tokens, entry.expected) << entry.source;
      EXPECT_EQ(result.messages, "") << entry.source;
   }
}

TEST(preprocessor, prints_text_that_reads_back_as_the_same_tokens)
{
   for (const example &entry : accepted) {
      const std::string printed = print(entry.source);
      const outcome result = run(printed);
      EXPECT_EQ(result.tokens, entry.expected) << printed;
      EXPECT_EQ(result.messages, "") << printed;
   }
}

TEST(preprocessor, prints_tokens_on_their_own_lines)
{
   EXPECT_EQ(print("#version 450\n#define A(x) x+1\n#pragma p(q)\n  f(A(2));\n#include <a.h>\nz"),
             "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : enable\n#line 2\n\n"
             "#pragma p(q)\n  f(2+1);\n#line 1 \"a.h\"\na 1\n#line 6 \"main\"\nz\n");
}

TEST(preprocessor, names_each_mistake_once)
{
   for (const example &entry : refused) {
      SCOPED_TRACE(entry.source);
      expect_refusal(run(entry.source), entry.expected);
   }
}

TEST(preprocessor, carries_on_after_errors)
{
   const outcome result = run("#bad\na @ b\n#if (\n#else\nc\n#endif\n");
   EXPECT_EQ(result.errors, 3U);
   EXPECT_EQ(result.tokens, "a b c");
}

TEST(preprocessor, applies_the_options)
{
   preprocessor_options options{.stage = shader_stage::fragment, .version = {450}};
   options.macros = {{"A", "1"}, {"A", "2"}, {"F(x)", "x x"}, {"B", ""}, {"B", std::nullopt}};
   EXPECT_EQ(run("F(A) B VULKAN __VERSION__ GL_FRAGMENT_SHADER", options).tokens,
             "2 2 B 100 450 1");
   EXPECT_EQ(run("#version 460\n__VERSION__", options).tokens, "460");
   options.version_is_forced = true;
   EXPECT_EQ(run("#version 460\n__VERSION__", options).tokens, "450");

   EXPECT_EQ(run("x").stage, std::nullopt);
   EXPECT_EQ(run("#pragma shader_stage(compute)\nx", options).stage, shader_stage::compute);
   options.stage_is_forced = true;
   EXPECT_EQ(run("#pragma shader_stage(compute)\nx", options).stage, shader_stage::fragment);

   expect_refusal(run("x", {}), "needs #version 140");
   expect_refusal(run("\n#version 310 es", {}), "first line");
   expect_refusal(run("#version 450 compatibility", {}), "compatibility profile");

   EXPECT_EQ(parse_language_version("310es")->profile, profile::es);
   EXPECT_EQ(parse_language_version("450core")->number, 450);
   for (const char *wrong : {"", "45", "450es", "110core", "4500"})
      EXPECT_FALSE(parse_language_version(wrong)) << wrong;
}

TEST(preprocessor, tells_the_resolver_who_asks_and_lists_each_file_once)
{
   memory_files files;
   preprocessor_options options = for_opengl();
   options.includes = &files;
   const outcome result = run("#include \"dir\\b.h\"\n#include <a.h>", options);
   EXPECT_EQ(files.requests, "dir\\b.h true main 1;a.h false dir\\b.h 2;a.h false main 1;");
   EXPECT_EQ(result.included, (std::vector<std::string>{"dir\\b.h", "a.h"}));
}

TEST(preprocessor, changes_extensions_in_token_order)
{
   constexpr gate blocks{150, 320, {extension::OES_shader_io_blocks}};
   source_map sources;
   diagnostics log(sources);
   const preprocessor_options options;
   preprocessor tokens("main",
                       "#version 310 es\na\n#extension GL_EXT_geometry_shader : enable\nb\n"
                       "#extension all : warn\nc\n#extension all : disable\nd",
                       options, log);
   for (const bool is_open : {false, true, true, false})
      EXPECT_EQ(tokens.dialect().require(blocks, tokens.next().location, "a block"), is_open);
   EXPECT_TRUE(tokens.dialect().allows(vulkan_only));
   ASSERT_EQ(log.messages().size(), 3U);
   EXPECT_EQ(log.messages()[0].message, "a block requires GLSL ES 3.20 or GL_OES_shader_io_blocks");
   EXPECT_EQ(log.messages()[1].message, "a block uses the extension GL_OES_shader_io_blocks");
}

TEST(preprocessor, takes_long_chains_and_deep_conditionals)
{
   constexpr unsigned count = 20000;
   std::string source = "#define M0(x) x\n";
   for (unsigned i = 1; i <= count; i++)
      source += fmt::format("#define M{}(x) M{}(x)\n", i, i - 1);
   source += repeat("#if 1\n", count) + fmt::format("M{}(y)\n", count) + repeat("#endif\n", count);
   EXPECT_EQ(run(source).tokens, "y");
}

TEST(preprocessor, stops_at_its_limits)
{
   const std::string identity = "#define F(x) x\n";
   const auto nested = [&](size_t depth) { return repeat("F(", depth) + "y" + repeat(")", depth); };
   EXPECT_EQ(run(identity + nested(limits::nesting)).tokens, "y");
   expect_refusal(run(identity + nested(limits::nesting + 1)), "nested deeper");
   expect_refusal(run("#if " + repeat("(", 5000)), "nested deeper");
   expect_refusal(run("#define F(x) " + repeat("x ", 4000) + "\nF(" + repeat("y ", 4000) + ")"),
                  "macro expansion produces more");
   expect_refusal(run("#define P(x) x##x\n#define F(x) P(x)\n" + nested(20)), "longer than");
   expect_refusal(run(std::string(limits::source_bytes + 1, ' ')), "larger than the limit");
   expect_refusal(run(repeat("#include <once.h>\n", limits::includes + 1)), "files are included");
}

TEST(preprocessor, reads_files_as_people_save_them)
{
   for (const std::string &path : test::files_in("tests/cases")) {
      if (path.find("/cases/file-") == path.npos && path.find("/cases/pp-") == path.npos)
         continue;
      const outcome result = run(test::read_file(path), {});
      EXPECT_EQ(result.messages, "") << path;
      EXPECT_NE(result.tokens.find("void main ( ) {"), std::string::npos) << path;
   }
}

} // namespace
} // namespace tepui::glsl
