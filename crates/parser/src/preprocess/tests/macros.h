// `g++ -E -P macros.h > macros.expected` gives what this must expand to.
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define SAME(...) __VA_ARGS__
#define NOTHING

// A macro is not replaced within itself, nor ever after.
#define self self + 1
#define ping pong ping
#define pong ping pong
#define twice(v) twice(v) * v
self; ping; pong; twice(twice(self)); SAME(SAME(self));
#define left(a) a * right
#define right(a) left(a)
left(2)(9);
#define opener SAME(opener
opener);

// A name without parentheses is no call; a call may span lines and directives.
SAME; SAME NOTHING (1); SAME(SAME)(2);
CAT
(
#ifdef NOTHING
  yes
#else
  no
#endif
  , _pasted);
#define spaced (v) v
#define none() 0
spaced(1); none(); none( );

// Stringising.
STR(); STR(  a   +b  /* c */ d
  e ); STR("q\n" '"' '\\' \n); STR(a, b,c); STR(and not xor); STR(R"(a"b)");
XSTR(a NOTHING+b); XSTR(-SAME( x )-); XSTR(self); XSTR(CAT(a,) CAT(, b)CAT(,)c);
#define pair(a, b) [a b] #a #b
XSTR(pair(, 1));

// Pasting.
#define THREE 3
#define triple(a, b, c) a ## b ## c
CAT(THREE, THREE); XCAT(THREE, THREE); CAT(THR, EE); CAT(1., e5f); CAT(<, <=); CAT(L, "w");
triple(1, 2, 3) triple(, 2, 3) triple(1, , 3) triple(1, 2, ) triple(, , 3) triple(, , );
CAT(a b, c d); CAT(atomic_, xor); CAT(__device, __);
#define hashes # ## #
#define wide(s) L ## #s
XSTR(a hashes b); wide(text);

// Variable arguments.
#define log(format, ...) print(format, ##__VA_ARGS__)
#define only(...) f(0, ##__VA_ARGS__)
#define named(first, rest...) g(rest) #rest
log("a"); log("a", ); log("a", THREE, (1, 2)); only(); only(1); named(1); named(1, 2, 3);
#define opt(a, ...) h(a __VA_OPT__(, (__VA_ARGS__)))
#define opt_paste(a, ...) a ## __VA_OPT__(_ ## a) #__VA_OPT__(a a)
opt(1); opt(1, ); opt(1, NOTHING); opt(1, 2, 3); opt_paste(p); opt_paste(p, 1);
#define FOURTH(a, b, c, d, ...) d
#define COUNT(...) FOURTH(__VA_ARGS__, 3, 2, 1)
COUNT(a) COUNT(a, b) COUNT((a, b), c, d);

// Recursion by deferring a call.
#define CALL ()
#define RESCAN(...) SAME(SAME(SAME(__VA_ARGS__)))
#define EACH(m, a, ...) m(a) __VA_OPT__(AGAIN CALL(m, __VA_ARGS__))
#define AGAIN() EACH
RESCAN(EACH(STR, a, b, c, d));

// Tokens.
spl\
iced "str\
ing" 1'000'000 0x1p-3 1e+5f .5 a+++++b x<<<1,2>>>y p->*q ...  $cash
<: :> <% %> vector<::T> a and b or_eq c u8"a" R"x(a)" // \n
)x";
// A comment goes on \
past a splice.
%:define DIGRAPH(a) %:a a %:%: a
DIGRAPH(z);

// Conditions.
#define HAS_THREE defined(THREE)
#if 1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1 && (1 << 40) > 0 && -8 >> 1 == -4
arithmetic
#endif
#if -1 > 0u && 0xffffffff > -1 && (1 ? -1 : 0u) > 0 && ~0 == -1 && 18446744073709551615u > 0
signedness
#endif
#if (0 && 1 / 0) || (1 || 1 % 0) && (0 ? 1 / 0 : 0 ? 0 : 2) == 2
laziness
#endif
#if defined THREE && HAS_THREE && not defined(unknown) and unknown == 0 && true && 'A' == 65
names
#endif
#if 0
  it's prose, with an unmatched " too
# if 1 / 0
#  bogus
# else
# endif
#elif THREE == 2
two
#elif THREE == 3
three
#elif 1 / 0
#else
other
#endif
#if defined(__has_include) && __has_include(<stdio.h>) && !__has_include("absent.h")
includes
#endif
#

// Pragmas and built-in macros.
#pragma push_macro("THREE")
#undef THREE
THREE
_Pragma("pop_macro(\"THREE\")") THREE;
#define HERE __LINE__
__COUNTER__ XCAT(n, __COUNTER__) __LINE__ HERE __FILE__ __cplusplus;
#line 500 "other.cu"
HERE __FILE__;
#line THREE
__LINE__ __FILE__;
