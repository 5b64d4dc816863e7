/* mscms.dll for Wine 8. Qt asks it for the screen's colour profile, and copes with having none. */
#define FAILS(name) __declspec(dllexport) void *name(void) { return 0; }

FAILS(OpenColorProfileW)
FAILS(CloseColorProfile)
FAILS(GetColorProfileFromHandle)
FAILS(WcsCreateIccProfile)
