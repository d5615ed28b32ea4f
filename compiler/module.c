/* The extension module `carom._kernels`: it checks a call's arguments, and hands them to a kernel.

   identity                        The hash of the sources that it was built from.
   choose(most)                    Chooses the copy of the machine code with the widest vectors that the
                                   processor has, up to `most` bits, and tells their bits.
   bind(symbol, kinds, releases)   A kernel as a function. `kinds` has a class for each bundle, and a dtype
                                   for each table.
   pin(tables, dtypes)             Holds a bundle's tables in place, as the spans that kernels read.

   `entries.py` makes the tables of kernels, and explains their signatures. */

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

typedef union { void *address; int64_t whole; double real; } Word;
typedef struct { void *address; int64_t length; } Span;
typedef struct {
    const char *symbol, *parameters, *results;
    const char *(*entry)(const Word *arguments, Word *results);
} Kernel;
typedef struct { Py_ssize_t place; int releases_gil; PyObject *kinds; } Binding;
typedef struct { Py_ssize_t count; Py_buffer *views; Span spans[]; } Pinned;

extern const Kernel carom_kernels_baseline[], carom_kernels_avx2[], carom_kernels_avx512[];
static const Kernel *kernels = carom_kernels_baseline;
static PyObject *dtype_name, *pinned_name;

#ifdef _WIN32
int _fltused; /* Code with floats refers to this mark of the C runtime, which is not linked. */
#endif

#ifdef __x86_64__
#include <cpuid.h>

/* The bits of the widest vectors that the processor has, and whose registers the operating system keeps.
   Those from before VBMI2 lower their clock for AVX-512, and so do without. */
static long widest(void) {
    const unsigned avx512 = bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW;
    unsigned a, b, c, d, kept;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return 128;
    __asm__ volatile("xgetbv" : "=a"(kept), "=d"(d) : "c"(0));
    if ((kept & 6) != 6 || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2)) return 128;
    return (kept & 0xE0) == 0xE0 && (b & avx512) == avx512 && (c & bit_AVX512VBMI2) ? 512 : 256;
}
#endif

static PyObject *choose(PyObject *module, PyObject *args) {
    long most, bits = 128;
    if (!PyArg_ParseTuple(args, "l", &most)) return NULL;
#ifdef __x86_64__
    bits = widest() < most ? widest() : most;
    kernels = bits == 512 ? carom_kernels_avx512 : bits == 256 ? carom_kernels_avx2 : carom_kernels_baseline;
#endif
    return PyLong_FromLong(bits);
}

/* Take hold of a contiguous one-dimensional array of a dtype. Returns -1 with an exception otherwise. */
static int view_table(PyObject *table, PyObject *dtype, Py_buffer *view) {
    PyObject *found = PyObject_GetAttr(table, dtype_name);
    if (!found && !PyErr_ExceptionMatches(PyExc_AttributeError)) return -1;
    if (!found) PyErr_Clear();
    int same = found ? PyObject_RichCompareBool(found, dtype, Py_EQ) : 0;
    Py_XDECREF(found);
    if (same < 0 || (same && PyObject_GetBuffer(table, view, PyBUF_C_CONTIGUOUS) < 0)) return -1;
    if (same && view->ndim == 1) return 0;
    if (same) PyBuffer_Release(view);
    PyErr_Format(PyExc_TypeError, "a kernel needs a one-dimensional table of %R", dtype);
    return -1;
}

static void unpin(PyObject *capsule) {
    Pinned *pinned = PyCapsule_GetPointer(capsule, "pinned");
    while (pinned->count) PyBuffer_Release(&pinned->views[--pinned->count]);
    PyMem_Free(pinned);
}

static PyObject *pin(PyObject *module, PyObject *args) {
    PyObject *tables, *dtypes;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &tables, &PyTuple_Type, &dtypes)) return NULL;
    Py_ssize_t count = PyTuple_Size(dtypes);
    if (PyTuple_Size(tables) != count) return PyErr_Format(PyExc_TypeError, "expected %zd tables", count);
    Pinned *pinned = PyMem_Calloc(1, sizeof(Pinned) + count * (sizeof(Span) + sizeof(Py_buffer)));
    if (!pinned) return PyErr_NoMemory();
    pinned->views = (Py_buffer *)(pinned->spans + count);
    PyObject *capsule = PyCapsule_New(pinned, "pinned", unpin);
    if (!capsule) PyMem_Free(pinned);
    for (Py_ssize_t i = 0; capsule && i < count; i++) {
        Py_buffer *view = &pinned->views[i];
        if (view_table(PyTuple_GetItem(tables, i), PyTuple_GetItem(dtypes, i), view) < 0) Py_CLEAR(capsule);
        else pinned->spans[pinned->count++] = (Span){view->buf, view->shape[0]};
    }
    return capsule;
}

/* The spans of a bundle of a class. It is frozen and keeps them, so they last as long as it does. */
static Span *spans_of(PyObject *bundle, PyObject *kind) {
    if (!PyType_Check(kind) || !PyObject_TypeCheck(bundle, (PyTypeObject *)kind)) {
        PyErr_Format(PyExc_TypeError, "a kernel needs a %R, not a %R", kind, Py_TYPE(bundle));
        return NULL;
    }
    PyObject *capsule = PyObject_GetAttr(bundle, pinned_name);
    Pinned *pinned = capsule ? PyCapsule_GetPointer(capsule, "pinned") : NULL;
    Py_XDECREF(capsule);
    return pinned ? pinned->spans : NULL;
}

static PyObject *boxed(char letter, Word word) {
    if (letter == 'd') return PyFloat_FromDouble(word.real);
    return letter == '?' ? PyBool_FromLong(word.whole != 0) : PyLong_FromLongLong(word.whole);
}

static PyObject *box_results(const char *letters, const Word *words) {
    if (!letters[0]) return Py_NewRef(Py_None);
    if (!letters[1]) return boxed(letters[0], words[0]);
    Py_ssize_t count = 2;
    while (count < MOST_WORDS && letters[count]) count++;
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyObject *item = boxed(letters[i], words[i]);
        if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *call(PyObject *capsule, PyObject *const *args, Py_ssize_t count) {
    const Binding *binding = PyCapsule_GetPointer(capsule, "binding");
    const Kernel *kernel = &kernels[binding->place];
    if (count != PyTuple_Size(binding->kinds))
        return PyErr_Format(PyExc_TypeError, "%s takes %zd arguments", kernel->symbol, PyTuple_Size(binding->kinds));
    Word arguments[MOST_WORDS], results[MOST_WORDS], *word = arguments;
    Py_buffer views[MOST_WORDS / 2], *view = views;
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        switch (kernel->parameters[i]) {
        case 'd': (word++)->real = PyFloat_AsDouble(args[i]); break;
        case 'i': (word++)->whole = PyLong_AsLongLong(args[i]); break;
        case '?': (word++)->whole = PyObject_IsTrue(args[i]); break;
        case 'b': (word++)->address = spans_of(args[i], PyTuple_GetItem(binding->kinds, i)); break;
        default:
            if (view_table(args[i], PyTuple_GetItem(binding->kinds, i), view) < 0) break;
            (word++)->address = view->buf;
            (word++)->whole = (view++)->shape[0];
        }
    }
    PyObject *result = NULL;
    if (!PyErr_Occurred()) {
        PyThreadState *thread = binding->releases_gil ? PyEval_SaveThread() : NULL;
        const char *fault = kernel->entry(arguments, results);
        if (thread) PyEval_RestoreThread(thread);
        if (fault) PyErr_Format(PyExc_IndexError, "%s, under %s", fault, kernel->symbol);
        else result = box_results(kernel->results, results);
    }
    while (view != views) PyBuffer_Release(--view);
    return result;
}

static void unbind(PyObject *capsule) {
    Binding *binding = PyCapsule_GetPointer(capsule, "binding");
    Py_DECREF(binding->kinds);
    PyMem_Free(binding);
}

static PyObject *bind(PyObject *module, PyObject *args) {
    static PyMethodDef method = {"kernel", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL};
    PyObject *symbol;
    Binding found = {0};
    if (!PyArg_ParseTuple(args, "UO!p", &symbol, &PyTuple_Type, &found.kinds, &found.releases_gil)) return NULL;
    while (kernels[found.place].symbol && PyUnicode_CompareWithASCIIString(symbol, kernels[found.place].symbol))
        found.place++;
    const char *parameters = kernels[found.place].parameters;
    Py_ssize_t count = 0;
    while (parameters && count < MOST_WORDS && parameters[count]) count++;
    if (!parameters || count != PyTuple_Size(found.kinds))
        return PyErr_Format(PyExc_LookupError, "Carom was built without this kernel %U: install it again", symbol);
    Binding *binding = PyMem_Malloc(sizeof(Binding));
    if (!binding) return PyErr_NoMemory();
    *binding = found;
    PyObject *capsule = PyCapsule_New(binding, "binding", unbind);
    if (!capsule) {
        PyMem_Free(binding);
        return NULL;
    }
    Py_INCREF(binding->kinds);
    PyObject *function = PyCFunction_NewEx(&method, capsule, NULL);
    Py_DECREF(capsule);
    return function;
}

static PyMethodDef methods[] = {
    {"choose", choose, METH_VARARGS, NULL},
    {"bind", bind, METH_VARARGS, NULL},
    {"pin", pin, METH_VARARGS, NULL},
    {0},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "carom._kernels", NULL, -1, methods};

PyMODINIT_FUNC PyInit__kernels(void) {
    if (!(dtype_name = PyUnicode_InternFromString("dtype"))) return NULL;
    if (!(pinned_name = PyUnicode_InternFromString("pinned"))) return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "identity", IDENTITY) < 0) Py_CLEAR(module);
    return module;
}
