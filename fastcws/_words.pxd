cdef Py_ssize_t size_of(str word, bint in_bytes) noexcept
