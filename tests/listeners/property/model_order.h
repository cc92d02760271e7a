// The model's listeners, and their order.
#pragma once

#include "machine.h"

typedef struct running_order {
    int count, numbers[MOST_LISTENERS];
} running_order;

void forget_listeners(void);
bool admit_listener(int number); // false if it would close a cycle
void drop_listener(int number);
bool is_listening(int number);
running_order present_order(void);
