// The least that a WebSocket server can do: it writes each message to standard output as a line.
// Standard input is a socket whose handshake is over. A message costs one read and one write, with
// no event loop, parser or garbage collector that would make padlink look better beside it.

#include <stdio.h>
#include <unistd.h>

enum { WHOLE_TEXT_FRAME = 0x81, LENGTH_BITS = 0x7f, LONGEST_SHORT_FRAME = 125, MASK_BYTES = 4 };

int main(void) {
    unsigned char header[2 + MASK_BYTES];
    unsigned char line[LONGEST_SHORT_FRAME + 1];
    const unsigned char *mask = header + 2;

    // Any other frame, such as the one that closes the socket, ends the program.
    while (fread(header, sizeof header, 1, stdin) == 1 && header[0] == WHOLE_TEXT_FRAME) {
        size_t length = header[1] & LENGTH_BITS;
        if (length > LONGEST_SHORT_FRAME || fread(line, 1, length, stdin) != length) {
            return 1;
        }
        for (size_t index = 0; index < length; index++) {
            line[index] ^= mask[index % MASK_BYTES];
        }
        line[length] = '\n';
        if (write(STDOUT_FILENO, line, length + 1) < 0) {
            return 1;
        }
    }
    return 0;
}
