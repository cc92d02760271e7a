// The model's listeners, and their order.
#include "model_order.h"

#include <evecs/containers.h>

static struct {
    bool exists[MOST_LISTENERS];
    int *later[MOST_LISTENERS]; // those that must wait for each
    int numbers_used;
    running_order order;
    bool order_known;
} now;

void forget_listeners(void) {
    for (int i = 0; i < now.numbers_used; i++) arrfree(now.later[i]);
    memset(&now, 0, sizeof now);
}

bool is_listening(int number) { return now.exists[number]; }

static bool mentions(mention name, int number) {
    return name.mod == listeners[number].mod &&
           (name.listener == WHOLE_MOD || (name.listener == number && listeners[number].named));
}

static bool must_precede(int first, int second) {
    return listeners[first].stage == listeners[second].stage &&
           (mentions(listeners[first].before, second) || mentions(listeners[second].after, first));
}

static int by_own_place(const void *a, const void *b) {
    const listener *first = &listeners[*(const int *)a], *second = &listeners[*(const int *)b];
    if (first->stage != second->stage) return (int)first->stage - (int)second->stage;
    return first->order != second->order ? first->order - second->order : (int)(first - second);
}

// Takes again and again the first that waits for nobody. Returns false at a cycle.
static bool sort_listeners(void) {
    int waits[MOST_LISTENERS] = {0}, *numbers = now.order.numbers, count = 0;
    for (int i = 0; i < now.numbers_used; i++) {
        if (!now.exists[i]) continue;
        numbers[count++] = i;
        for (size_t k = 0; k < arrlenu(now.later[i]); k++) waits[now.later[i][k]]++;
    }
    qsort(numbers, (size_t)count, sizeof *numbers, by_own_place);
    for (int done = 0; done < count; done++) {
        int at = done;
        while (at < count && waits[numbers[at]]) at++;
        if (at == count) return false;
        int next = numbers[at];
        for (; at > done; at--) numbers[at] = numbers[at - 1];
        numbers[done] = next;
        for (size_t k = 0; k < arrlenu(now.later[next]); k++) waits[now.later[next][k]]--;
    }
    now.order.count = count;
    return now.order_known = true;
}

running_order present_order(void) {
    expect(now.order_known || sort_listeners());
    return now.order;
}

void drop_listener(int number) {
    now.exists[number] = false;
    now.order_known = false;
}

bool admit_listener(int number) {
    now.numbers_used = number + 1;
    now.exists[number] = true;
    now.order_known = false;
    bool waits = false;
    for (int other = 0; other < number; other++) {
        if (must_precede(number, other)) arrput(now.later[number], other);
        if (!must_precede(other, number)) continue;
        arrput(now.later[other], number);
        waits = true;
    }
    if (waits && now.later[number] && !sort_listeners()) drop_listener(number);
    return now.exists[number];
}
