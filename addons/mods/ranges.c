#include "ranges.h"

#include "addons/common/versions.h"

typedef enum verdict { INVALID, OUTSIDE, INSIDE } verdict;

static bool starts_alike(semantic_version a, semantic_version b, size_t count) {
    return memcmp(a.numbers, b.numbers, count * sizeof *a.numbers) == 0;
}

// ^ allows changes after the first number that is not 0.
static size_t fixed_by_caret(semantic_version bound) {
    size_t count = 1;
    while (count < bound.count && !bound.numbers[count - 1]) count++;
    return count;
}

static bool take(const char **at, const char *word) {
    bool there = strncmp(*at, word, strlen(word)) == 0;
    if (there) *at += strlen(word);
    return there;
}

// Signs that start alike have the longer first.
enum { AT_LEAST, AT_MOST, OTHER, SAME, EQUAL, ABOVE, BELOW, CARET, TILDE, BARE };
static const char *const signs[] = {">=", "<=", "!=", "==", "=", ">", "<", "^", "~", ""};

static bool compares(int sign, semantic_version version, semantic_version bound) {
    // Whoever asks for less than 2 does not want its betas.
    if (sign == BELOW && !bound.prerelease) version.prerelease = NULL;
    int order = compare_versions(version, bound);
    switch (sign) {
    case AT_MOST: return order <= 0;
    case OTHER: return order != 0;
    case SAME:
    case EQUAL: return order == 0;
    case ABOVE: return order > 0;
    case BELOW: return order < 0;
    case CARET: return order >= 0 && starts_alike(version, bound, fixed_by_caret(bound));
    case TILDE: return order >= 0 && starts_alike(version, bound, bound.count > 1 ? 2 : 1);
    default: return order >= 0;
    }
}

static verdict take_condition(const char **at, semantic_version version) {
    if (take(at, "*")) return INSIDE;
    int sign = 0;
    while (!take(at, signs[sign])) sign++;
    *at += strspn(*at, " ");
    semantic_version bound = take_version(at);
    if (!bound.valid) return INVALID;
    bool open = false; // as in 1.x
    while (sign == BARE && (take(at, ".x") || take(at, ".X") || take(at, ".*"))) open = true;
    bool holds = open ? starts_alike(version, bound, bound.count) : compares(sign, version, bound);
    return holds ? INSIDE : OUTSIDE;
}

static verdict judge(const char *at, semantic_version version) {
    bool any = false;
    do {
        bool all = true;
        do {
            at += strspn(at, " ");
            verdict one = take_condition(&at, version);
            if (one == INVALID || !strchr(" ,|", *at)) return INVALID;
            all &= one == INSIDE;
            at += strspn(at, " ");
        } while (take(&at, ",") || (*at && *at != '|'));
        any |= all;
    } while (take(&at, "||"));
    return *at ? INVALID : any ? INSIDE : OUTSIDE;
}

bool evecs__range_is_valid(const char *range) {
    return range && judge(range, parse_version("0")) != INVALID;
}

bool evecs__range_holds(const char *range, const char *version) {
    return judge(range, parse_version(version)) == INSIDE;
}
