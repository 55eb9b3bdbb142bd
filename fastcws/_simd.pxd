from libc.stdint cimport int8_t, int16_t, int32_t, uint32_t, uint64_t


cdef extern from "simd.h" nogil:
    ctypedef void (*sum_rows_t "fastcws_sum_rows_t")(
        const int8_t*, const uint32_t*, int, ptrdiff_t, int16_t*
    ) noexcept nogil

    void prefetch "fastcws_prefetch"(const void* address)
    int lowest_bit "fastcws_lowest_bit"(uint64_t bits)
    bint has_avx2 "fastcws_has_avx2"()
    sum_rows_t choose_sum_rows "fastcws_choose_sum_rows"()
    void sum_wide_rows "fastcws_sum_wide_rows"(
        const int32_t* weights, const uint32_t* rows, int columns, ptrdiff_t count, int32_t* sums
    )
