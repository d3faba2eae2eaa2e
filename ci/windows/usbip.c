/* A stand-in for usbip-win2's usbip.exe. It adds each command line to usbip.log in the working
 * folder, and gives USBIP_VERSION as its version. An attach ends once a file named "dialled" exists,
 * which stands for the driver having imported the device.
 * With USBIP_NO_DRIVER set, it fails as it does before Windows has restarted.
 * With USBIP_INTRUDE set, it first dials the listener itself, as any program could. */
#include <winsock2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Asks for the right device, and logs how many bytes came back. */
static void intrude(const char *tcp_port, const char *bus_id, FILE *log) {
    WSADATA winsock;
    WSAStartup(MAKEWORD(2, 2), &winsock);
    struct sockaddr_in listener = {.sin_family = AF_INET, .sin_port = htons(atoi(tcp_port))};
    listener.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    SOCKET stream = socket(AF_INET, SOCK_STREAM, 0);
    connect(stream, (struct sockaddr *)&listener, sizeof listener);

    char request[40] = {0x01, 0x11, (char)0x80, 0x03};
    strncpy(request + 8, bus_id, 31);
    send(stream, request, sizeof request, 0);
    char reply[320];
    int count = recv(stream, reply, sizeof reply, 0);
    fprintf(log, "the intruder got %d bytes\n", count > 0 ? count : 0);
}

int main(int count, char **words) {
    if (strcmp(words[1], "--version") == 0) {
        puts(getenv("USBIP_VERSION"));
        return 0;
    }
    if (strcmp(words[1], "port") == 0) {
        return getenv("USBIP_NO_DRIVER") != NULL;
    }
    int is_attach = strcmp(words[count - 1], "--terse") == 0;
    FILE *log = fopen("usbip.log", "ab");
    if (is_attach && getenv("USBIP_INTRUDE")) {
        intrude(words[2], words[7], log);
    }
    for (int index = 1; index < count; index++) {
        fprintf(log, "%s%c", words[index], index + 1 < count ? ' ' : '\n');
    }
    fclose(log);

    if (is_attach) {
        while (!DeleteFileA("dialled")) {
            Sleep(50);
        }
        puts("3");
    }
    return 0;
}
