/* Git takes four functions from user32.dll, for its poll(). Wine's own reads every font as it loads, which
   is much of the time that a Git command takes. Git has no window, so no message ever waits. */
#define NOUSER
#include <windef.h>
#include <winbase.h>

DWORD MsgWaitForMultipleObjects(DWORD count, const HANDLE *handles, BOOL all, DWORD ms, DWORD mask) {
    if (count) return WaitForMultipleObjects(count, handles, all, ms);
    Sleep(ms);
    return WAIT_TIMEOUT;
}
BOOL PeekMessageA(void) { return FALSE; }
BOOL TranslateMessage(void) { return FALSE; }
LRESULT DispatchMessageA(void) { return 0; }
