/* Vector primitives. Every variant gives the same integers; one is chosen at run time. */
#ifndef FASTCWS_SIMD_H
#define FASTCWS_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#define FASTCWS_X86 1
#include <immintrin.h>
#endif
#ifdef _MSC_VER
#include <intrin.h>
#endif

/* clang-cl has GCC's extensions, although it calls itself MSVC. */
#if defined(__GNUC__) || defined(__clang__)
#define FASTCWS_ATTRIBUTES(...) __attribute__((__VA_ARGS__))
#define fastcws_prefetch(address) __builtin_prefetch(address)
#define fastcws_lowest_bit(bits) __builtin_ctzll(bits)
#else
#define FASTCWS_ATTRIBUTES(...)
#ifdef FASTCWS_X86
#define fastcws_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define fastcws_prefetch(address) __prefetch(address)
#endif
static inline int fastcws_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#endif

/* A function marked FASTCWS_AVX2 gets its own copy of all that it calls, compiled for AVX2. MSVC
   cannot do that, but takes AVX2 intrinsics in any function. */
#ifdef FASTCWS_X86
#define FASTCWS_AVX2 FASTCWS_ATTRIBUTES(target("avx2,bmi,bmi2"), flatten)
#else
#define FASTCWS_AVX2
#endif

/* Clang flattens only direct calls. What those call in turn must be declared inline. */
#if defined(FASTCWS_X86) && defined(__clang__)
#define FASTCWS_INLINE inline __attribute__((always_inline, unused))
#undef CYTHON_INLINE
#define CYTHON_INLINE FASTCWS_INLINE
#else
#define FASTCWS_INLINE inline
#endif

static inline int fastcws_cpu_has_avx2(void) {
#if !defined(FASTCWS_X86)
    return 0;
#elif defined(_MSC_VER) /* whose runtime lacks __builtin_cpu_supports */
    enum { FMA_OSXSAVE_AVX = 1 << 12 | 1 << 27 | 1 << 28 };
    enum { BMI_AVX2_BMI2 = 1 << 3 | 1 << 5 | 1 << 8 };
    int leaves[4], basic[4], extended[4];
    __cpuid(leaves, 0), __cpuid(basic, 1), __cpuidex(extended, 7, 0);
    return leaves[0] >= 7 && (basic[2] & FMA_OSXSAVE_AVX) == FMA_OSXSAVE_AVX &&
           (extended[1] & BMI_AVX2_BMI2) == BMI_AVX2_BMI2 &&
           (_xgetbv(0) & 6) == 6; /* the system saves both halves of the registers */
#else
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#endif
}

/* FASTCWS_CPU=portable in the environment turns the AVX2 variants off. */
static inline int fastcws_has_avx2(void) {
    const char *choice = getenv("FASTCWS_CPU");
    return !(choice && !strcmp(choice, "portable")) && fastcws_cpu_has_avx2();
}

/* Left alone, GCC unrolls a short loop first and then fails to see vectors in it. */
#if defined(__GNUC__) && !defined(__clang__)
#define FASTCWS_LANES(count) _Pragma("GCC unroll 1") for (int lane = 0; lane < count; lane++)
#else
#define FASTCWS_LANES(count) for (int lane = 0; lane < count; lane++)
#endif

/* sums[4 i + lane] += weights[rows[step i + stride k] + lane], for every i < count, k < columns
   and lane < 16, into sums[0 : 4 (count + 3)], which need no clearing.

   Compilers turn the lane loops into SSE2 or NEON. Neighbours overlap, so visiting every
   fourth keeps a load from waiting on the store before it. There are at least five columns. */
#define FASTCWS_SUM_ROWS(name, weight_t, sum_t)                                                 \
    static FASTCWS_INLINE void name(const weight_t *__restrict weights, const uint32_t *rows,   \
                                    ptrdiff_t step, ptrdiff_t stride, int columns,              \
                                    ptrdiff_t count, sum_t *__restrict sums) {                  \
        memset(sums, 0, 4 * (count + 3) * sizeof(sum_t));                                       \
        for (int phase = 0; phase < 4; phase++)                                                 \
            for (ptrdiff_t i = phase; i < count; i += 4) {                                      \
                const uint32_t *row = rows + step * i;                                          \
                const weight_t *a = weights + row[0], *b = weights + row[stride],               \
                               *c = weights + row[2 * stride], *d = weights + row[3 * stride],  \
                               *e = weights + row[4 * stride];                                  \
                sum_t *sum = sums + 4 * i;                                                      \
                FASTCWS_LANES(16) sum[lane] += a[lane] + b[lane] + c[lane] + d[lane] + e[lane]; \
                for (int k = 5; k < columns; k++) {                                             \
                    a = weights + row[k * stride];                                              \
                    FASTCWS_LANES(16) sum[lane] += a[lane];                                     \
                }                                                                               \
            }                                                                                   \
    }

FASTCWS_SUM_ROWS(fastcws_sum_rows, int8_t, int16_t)
FASTCWS_SUM_ROWS(fastcws_sum_wide_rows, int32_t, int32_t)

/* row += step * a * b, and totals += times * that, in 16 lanes. */
static FASTCWS_INLINE void fastcws_add_to_row(const int32_t *a, const int32_t *b, int32_t step,
                                              double times, int32_t *__restrict row,
                                              double *__restrict totals) {
    FASTCWS_LANES(16) {
        int32_t change = step * a[lane] * b[lane];
        row[lane] += change;
        totals[lane] += times * change;
    }
}

#ifdef FASTCWS_X86
FASTCWS_AVX2 static inline __m256i fastcws_add_columns(const int8_t *weights, const uint32_t *row,
                                                       ptrdiff_t stride, int columns) {
    __m256i total = _mm256_setzero_si256();
    for (int k = 0; k < columns; k++) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(weights + row[k * stride]));
        total = _mm256_add_epi16(total, _mm256_cvtepi8_epi16(bytes));
    }
    return total;
}

/* With a step of 1. Two at a time, which keeps all but one shuffle within half a register. */
FASTCWS_AVX2 static inline void fastcws_sum_rows_avx2(const int8_t *weights, const uint32_t *rows,
                                                      ptrdiff_t stride, int columns,
                                                      ptrdiff_t count, int16_t *sums) {
    __m256i previous = _mm256_setzero_si256();
    __m128i carried = _mm_setzero_si128();
    ptrdiff_t i = 0;
#define FASTCWS_ROW(i) fastcws_add_columns(weights, rows + (i), stride, columns)
#define FASTCWS_STORE_PAIR(first, second)                                                       \
    {                                                                                           \
        __m256i a = first, b = second;                                                          \
        __m256i both = _mm256_add_epi16(_mm256_unpacklo_epi64(a, b),                            \
                                        _mm256_unpackhi_epi64(previous, a));                    \
        _mm_storeu_si128((__m128i *)(sums + 4 * i),                                             \
                         _mm_add_epi16(_mm256_castsi256_si128(both), carried));                 \
        previous = b, carried = _mm256_extracti128_si256(both, 1), i += 2;                      \
    }
    while (i + 1 < count) FASTCWS_STORE_PAIR(FASTCWS_ROW(i), FASTCWS_ROW(i + 1))
    FASTCWS_STORE_PAIR(i < count ? FASTCWS_ROW(i) : _mm256_setzero_si256(), _mm256_setzero_si256())
    _mm_storeu_si128((__m128i *)(sums + 4 * i), carried);
}

/* planes[stride k + i] = fours[4 i + k], for k < 4 and i < count, a multiple of 16. */
FASTCWS_AVX2 static inline void fastcws_planes_avx2(const int16_t *fours, ptrdiff_t count,
                                                    int16_t *planes, ptrdiff_t stride) {
    for (ptrdiff_t i = 0; i < count; i += 16) {
        const __m128i *source = (const __m128i *)(fours + 4 * i);
        __m256i v[4];
        for (int k = 0; k < 4; k++)
            v[k] = _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(source + k)),
                                           _mm_loadu_si128(source + 4 + k), 1);
        for (int round = 0; round < 3; round++) {
            __m256i a = v[0], b = v[1], c = v[2], d = v[3];
            v[0] = _mm256_unpacklo_epi16(a, c), v[1] = _mm256_unpackhi_epi16(a, c);
            v[2] = _mm256_unpacklo_epi16(b, d), v[3] = _mm256_unpackhi_epi16(b, d);
        }
        for (int k = 0; k < 4; k++) _mm256_storeu_si256((__m256i *)(planes + stride * k + i), v[k]);
    }
}
#else /* never called */
#define fastcws_sum_rows_avx2(...) abort()
#define fastcws_planes_avx2(...) abort()
#endif

/* Bit i is the given bit of flags[i], for i < 32. */
static FASTCWS_INLINE uint32_t fastcws_flag_bits(const uint8_t *flags, int bit) {
    uint32_t bits = 0;
#ifdef FASTCWS_X86
    for (int k = 0; k < 32; k += 16) {
        __m128i sixteen = _mm_slli_epi16(_mm_loadu_si128((const __m128i *)(flags + k)), 7 - bit);
        bits |= (uint32_t)_mm_movemask_epi8(sixteen) << k;
    }
#else
    for (int k = 0; k < 32; k += 8) {
        uint64_t eight;
        memcpy(&eight, flags + k, 8);
        bits |= (uint32_t)((eight >> bit & 0x0101010101010101ULL) * 0x0102040810204080ULL >> 56) << k;
    }
#endif
    return bits;
}

/* For each byte, the places of its set bits, and their number. Each macro doubles the rows of the
   one above: those without its bit, and then those with it. */
#define FASTCWS_PLACES_1(...) {__VA_ARGS__}, {0, __VA_ARGS__}
#define FASTCWS_PLACES_2(...) FASTCWS_PLACES_1(__VA_ARGS__), FASTCWS_PLACES_1(1, __VA_ARGS__)
#define FASTCWS_PLACES_3(...) FASTCWS_PLACES_2(__VA_ARGS__), FASTCWS_PLACES_2(2, __VA_ARGS__)
#define FASTCWS_PLACES_4(...) FASTCWS_PLACES_3(__VA_ARGS__), FASTCWS_PLACES_3(3, __VA_ARGS__)
#define FASTCWS_PLACES_5(...) FASTCWS_PLACES_4(__VA_ARGS__), FASTCWS_PLACES_4(4, __VA_ARGS__)
#define FASTCWS_PLACES_6(...) FASTCWS_PLACES_5(__VA_ARGS__), FASTCWS_PLACES_5(5, __VA_ARGS__)
#define FASTCWS_PLACES_7(...) FASTCWS_PLACES_6(__VA_ARGS__), FASTCWS_PLACES_6(6, __VA_ARGS__)
static const int32_t fastcws_bit_places[256][8] = {FASTCWS_PLACES_7(0), FASTCWS_PLACES_7(7)};

#define FASTCWS_COUNTS_2(n) n, n + 1, n + 1, n + 2
#define FASTCWS_COUNTS_4(n) \
    FASTCWS_COUNTS_2(n), FASTCWS_COUNTS_2(n + 1), FASTCWS_COUNTS_2(n + 1), FASTCWS_COUNTS_2(n + 2)
#define FASTCWS_COUNTS_6(n) \
    FASTCWS_COUNTS_4(n), FASTCWS_COUNTS_4(n + 1), FASTCWS_COUNTS_4(n + 1), FASTCWS_COUNTS_4(n + 2)
static const uint8_t fastcws_bit_counts[256] = {FASTCWS_COUNTS_6(0), FASTCWS_COUNTS_6(1),
                                                FASTCWS_COUNTS_6(1), FASTCWS_COUNTS_6(2)};

/* Write first + i for each i < count where flags[i] is 1, not 0, and return how many there are.
   Seven flags past the end are read, and eight more places than that may be written. */
static FASTCWS_INLINE ptrdiff_t fastcws_list_flags(const uint8_t *flags, ptrdiff_t count,
                                                   int32_t first, int32_t *__restrict places) {
    int32_t *place = places;
    if (count < 16) { /* so few were only just written, and a wide load would wait for them */
        for (ptrdiff_t i = 0; i < count; place += flags[i++]) *place = first + (int32_t)i;
        return place - places;
    }
    for (; count > 0; count -= 8, flags += 8, first += 8) {
        uint64_t eight;
        memcpy(&eight, flags, 8);
        if (count < 8) eight &= ~(~0ULL << 8 * count);
        size_t byte = eight * 0x0102040810204080ULL >> 56;
        FASTCWS_LANES(8) place[lane] = first + fastcws_bit_places[byte][lane];
        place += fastcws_bit_counts[byte];
    }
    return place - places;
}

#endif
