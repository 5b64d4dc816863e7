/* bcryptprimitives.dll for Wine 8. Libraries written in Rust get their random bytes from it. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(void *bytes, SIZE_T count)
{
    return RtlGenRandom(bytes, count);
}
