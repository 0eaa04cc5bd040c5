/* Rust's standard library takes random bytes from bcryptprimitives.dll, which Windows 10 has and Wine 8 lacks.
   This stands in for it in the test under Wine. It is not shipped. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
