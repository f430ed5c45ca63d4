// The static libraries of elfutils 0.192, which Debian 13 has, call these six functions and leave them out
// (sourceware bug 32293). Each is given a struct that starts with the root of a <search.h> tree. The rest of it is a
// lock, which we can do without: only one thread reads backtraces.
#include <elfutils/version.h>
#include <search.h>

#include <utility>

#if _ELFUTILS_VERSION == 192
extern "C" {

void eu_search_tree_init(void** root) { *root = nullptr; }
void* eu_tfind(const void* key, void** root, __compar_fn_t order) { return ::tfind(key, root, order); }
void* eu_tsearch(const void* key, void** root, __compar_fn_t order) { return ::tsearch(key, root, order); }
void* eu_tdelete(const void* key, void** root, __compar_fn_t order) { return ::tdelete(key, root, order); }
void eu_tdestroy(void** root, __free_fn_t release) { ::tdestroy(std::exchange(*root, nullptr), release); }
void eu_search_tree_fini(void** root, __free_fn_t release) { eu_tdestroy(root, release); }
}
#endif
