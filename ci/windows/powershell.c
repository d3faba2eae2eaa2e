// Stands in for PowerShell. It runs nothing, and adds its script to the file that SCRIPT_LOG names.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words) {
    if (count != 4 || strcmp(words[2], "-Command") != 0) {
        return 2;
    }
    FILE *log = fopen(getenv("SCRIPT_LOG"), "a");
    return log == NULL || fprintf(log, "%s\n", words[3]) < 0 || fclose(log) != 0;
}
