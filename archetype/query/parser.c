// The pattern compiler's errors, and the tests inside a term's brackets.
//
//   tests = test {"," test} ")"
//   test  = member ("=" | "!=" | "<" | "<=" | ">" | ">=") (number | word | quoted text)
#include "archetype/query/parser.h"

enum { LONGEST_QUOTE = 160 };

static int characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += (*from & 0xc0) != 0x80;
    return count;
}

bool evecs__misread(const Parser *parser, const char *where, evecs_status status,
                    const char *format, ...) {
    int column = characters(parser->text, where);
    char *message = NULL;
    evecs_printf(&message, "pattern, column %d: ", column + 1);
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&message, format, arguments);
    va_end(arguments);
    if (evecs_strnlen(parser->text, LONGEST_QUOTE + 1) <= LONGEST_QUOTE) {
        evecs_printf(&message, "\n    ");
        for (const char *c = parser->text; *c; c++)
            evecs_printf(&message, "%c", strchr("\t\r\n", *c) ? ' ' : *c);
        evecs_printf(&message, "\n    %*s^", column, "");
    }
    evecs__error(&parser->store->core, status, "%s", message);
    arrfree(message);
    return false;
}

const char *evecs__end_of_quote(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != *quote) at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : NULL;
}

// Keeps the text up to `end`, and goes on from there.
static const char *keep_word(Parser *parser, const char *end) {
    bool quoted = *parser->at == '"' || *parser->at == '\'';
    const char *word = arrend(parser->words);
    for (const char *at = parser->at + quoted; at < end - quoted; at++) {
        bool escaped = quoted && *at == '\\';
        at += escaped;
        arrput(parser->words, !escaped ? *at : *at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
    }
    arrput(parser->words, '\0');
    parser->at = skip_space(end);
    return word;
}

static bool read_relation(Parser *parser, Test *test) {
    static const struct {
        const char *sign;
        Relation relation;
    } signs[] = {{"==", EQUAL},   {"=", EQUAL}, {"!=", UNEQUAL},  {"~=", UNEQUAL},
                 {"<=", AT_MOST}, {"<", LESS},  {">=", AT_LEAST}, {">", GREATER}};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (strncmp(parser->at, signs[i].sign, strlen(signs[i].sign)) != 0) continue;
        parser->at = skip_space(parser->at + strlen(signs[i].sign));
        test->relation = (uint8_t)signs[i].relation;
        return true;
    }
    return evecs__misread(parser, parser->at, EVECS_SYNTAX,
                          "expected =, !=, <, <=, > or >= after a member's name");
}

static bool read_literal(Parser *parser, Test *test) {
    const char *start = parser->at;
    test->quoted = *start == '"' || *start == '\'';
    const char *end =
        test->quoted ? evecs__end_of_quote(start) : start + strcspn(start, ",()|\"' \t\r\n");
    if (!end || end == start)
        return evecs__misread(parser, start, EVECS_SYNTAX, "%s",
                              end ? "expected a value" : "this quote is not closed");
    test->literal = keep_word(parser, end);
    return true;
}

// An absent mod's component is tested once it is there.
static bool check_test(Parser *parser, const char *start, const Component *component, Test *test) {
    const Core *core = &parser->store->core;
    char *why = component->dormant ? NULL : evecs__bind_test(core, test);
    if (why && test->of_entity && (test->named = core->hooks->resolve(core, test->literal, NULL))) {
        arrfree(why);
        why = evecs__bind_test(core, test);
    }
    if (!why) return true;
    evecs__misread(parser, start, EVECS_INVALID, "%s", why);
    arrfree(why);
    return false;
}

bool evecs__read_tests(Parser *parser, const Component *component, uint8_t group) {
    if (!parser->words) arrsetcap(parser->words, strlen(parser->text) + 1);
    do {
        const char *start = parser->at;
        if (parser->test_count == EVECS_MAX_TESTS)
            return evecs__misread(parser, start, EVECS_LIMIT, "a pattern has at most %d tests",
                                  EVECS_MAX_TESTS);
        if (!evecs__identifier_length(start))
            return evecs__misread(parser, start, EVECS_SYNTAX,
                                  "expected a member's name, as in Health(points < 10)");
        Test *test = &parser->tests[parser->test_count++];
        *test = (Test){.kind = UNBOUND,
                       .component = (ComponentId)component->info.id,
                       .term = (uint8_t)(parser->term_count - 1),
                       .group = group,
                       .member = keep_word(parser, start + strcspn(start, "=!~<>,()| \t\r\n"))};
        if (!read_relation(parser, test) || !read_literal(parser, test) ||
            !check_test(parser, start, component, test))
            return false;
    } while (accept(parser, ','));
    return accept(parser, ')') ||
           evecs__misread(parser, parser->at, EVECS_SYNTAX, "expected ',' or ')'");
}
