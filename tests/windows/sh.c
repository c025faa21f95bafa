/* Git reaches a remote by local path through `sh -c "git-upload-pack 'PATH'"`, and no real shell starts
   under Wine 8. This one runs only that command and its twin, git-receive-pack. */
#include <process.h>
#include <stdio.h>
#include <wchar.h>

int wmain(int count, wchar_t **words) {
    wchar_t service[32], path[1024], quoted[1030];
    if (count < 3 || swscanf(words[2], L"git-%31ls '%1023l[^']", service, path) != 2) {
        fputs("sh: there is no shell under Wine\n", stderr);
        return 127;
    }
    swprintf(quoted, 1030, L"\"%ls\"", path);
    return _wspawnlp(_P_WAIT, L"git", L"git", service, quoted, NULL);
}
