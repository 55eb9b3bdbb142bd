/* Vector primitives. Every variant gives the same integers; one is chosen at run time. */
#ifndef FASTCWS_SIMD_H
#define FASTCWS_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__)
#define fastcws_prefetch(address) __builtin_prefetch(address)
#define fastcws_lowest_bit(bits) __builtin_ctzll(bits)
#else
#include <intrin.h>
#define fastcws_prefetch(address) ((void)(address))
static inline int fastcws_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define FASTCWS_X86 1
#include <immintrin.h>
#endif

/* FASTCWS_CPU=portable in the environment turns the AVX2 variants off. */
static inline int fastcws_has_avx2(void) {
#ifdef FASTCWS_X86
    const char *choice = getenv("FASTCWS_CPU");
    if (choice && !strcmp(choice, "portable")) return 0;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return 0;
#endif
}

/* sums[4 i + lane] += weights[16 rows[columns i + k] + lane], for every i < count, k < columns
   and lane < 16, into sums[0 : 4 (count + 3)], which need no clearing. */
typedef void (*fastcws_sum_rows_t)(const int8_t *weights, const uint32_t *rows, int columns,
                                   ptrdiff_t count, int16_t *sums);

/* Left alone, GCC unrolls the lanes first and then fails to see vectors in them. */
#if defined(__GNUC__) && !defined(__clang__)
#define FASTCWS_EACH_LANE _Pragma("GCC unroll 1") for (int lane = 0; lane < 16; lane++)
#else
#define FASTCWS_EACH_LANE for (int lane = 0; lane < 16; lane++)
#endif

/* Compilers turn the lane loops into SSE2 or NEON. Neighbours overlap, so visiting every
   fourth keeps a load from waiting on the store before it. There are at least five columns. */
#define FASTCWS_SUM_ROWS(name, weight_t, sum_t)                                                \
    static inline void name(const weight_t *__restrict weights, const uint32_t *rows,          \
                            int columns, ptrdiff_t count, sum_t *__restrict sums) {            \
        memset(sums, 0, 4 * (count + 3) * sizeof(sum_t));                                      \
        for (int phase = 0; phase < 4; phase++)                                                \
            for (ptrdiff_t i = phase; i < count; i += 4) {                                     \
                const uint32_t *row = rows + columns * i;                                      \
                const weight_t *a = weights + 16 * (size_t)row[0],                             \
                               *b = weights + 16 * (size_t)row[1],                             \
                               *c = weights + 16 * (size_t)row[2],                             \
                               *d = weights + 16 * (size_t)row[3],                             \
                               *e = weights + 16 * (size_t)row[4];                             \
                sum_t *sum = sums + 4 * i;                                                     \
                FASTCWS_EACH_LANE sum[lane] += a[lane] + b[lane] + c[lane] + d[lane] + e[lane]; \
                for (int k = 5; k < columns; k++) {                                            \
                    a = weights + 16 * (size_t)row[k];                                         \
                    FASTCWS_EACH_LANE sum[lane] += a[lane];                                    \
                }                                                                              \
            }                                                                                  \
    }

FASTCWS_SUM_ROWS(fastcws_sum_rows_portable, int8_t, int16_t)
FASTCWS_SUM_ROWS(fastcws_sum_wide_rows, int32_t, int32_t)

#ifdef FASTCWS_X86
__attribute__((target("avx2"), always_inline)) static inline void
fastcws_sum_columns_avx2(const int8_t *weights, const uint32_t *rows, int columns, ptrdiff_t count,
                         int16_t *sums) {
    __m128i low = _mm_setzero_si128(), high = low;
    for (ptrdiff_t i = 0; i < count; i++, rows += columns) {
        __m256i total = _mm256_setzero_si256();
        for (int k = 0; k < columns; k++)
            total = _mm256_add_epi16(total, _mm256_cvtepi8_epi16(_mm_loadu_si128(
                                                (const __m128i *)weights + rows[k])));
        low = _mm_add_epi16(low, _mm256_castsi256_si128(total));
        high = _mm_add_epi16(high, _mm256_extracti128_si256(total, 1));
        _mm_storel_epi64((__m128i *)(sums + 4 * i), low);
        low = _mm_alignr_epi8(high, low, 8);
        high = _mm_srli_si128(high, 8);
    }
    _mm_storeu_si128((__m128i *)(sums + 4 * count), low);
    _mm_storel_epi64((__m128i *)(sums + 4 * count + 8), high);
}

__attribute__((target("avx2"))) static inline void
fastcws_sum_rows_avx2(const int8_t *weights, const uint32_t *rows, int columns, ptrdiff_t count,
                      int16_t *sums) {
    if (columns == 5) /* the usual count, as a constant to unroll by */
        fastcws_sum_columns_avx2(weights, rows, 5, count, sums);
    else
        fastcws_sum_columns_avx2(weights, rows, columns, count, sums);
}
#endif

static inline fastcws_sum_rows_t fastcws_choose_sum_rows(void) {
#ifdef FASTCWS_X86
    if (fastcws_has_avx2()) return fastcws_sum_rows_avx2;
#endif
    return fastcws_sum_rows_portable;
}

#endif
