// Going through a batch a row at a time, while the callback changes the world.
#include "archetype/query/query.h"

INLINE bool give_row(Pass *pass, evecs_rows *rows) {
    rows->next++;
    rows->number = pass->rows_given++;
    return true;
}

NOINLINE bool match_next_row(Pass *pass, evecs_rows *rows) {
    if (pass->query->switched_off) return false;
    rows->afresh = true;
    for (; rows->next < rows->end; rows->next++) {
        bool matches = arrange_one(pass, rows->next);
        if (UNLIKELY(pass->query->sights)) evecs__take_turn(pass, rows->next, matches);
        if (matches) return give_row(pass, rows);
    }
    return false;
}

// Moves on the subject's fields that do not go by its row's number.
NOINLINE bool step_unfetched(Pass *pass, evecs_rows *rows) {
    evecs_ctx *ctx = &pass->ctx;
    const evecs_query *query = pass->query;
    for (uint32_t left = query->unfetched; left; left &= left - 1) {
        size_t i = lowest_bit(left);
        if (!query->pattern->terms[i].path && ctx->fields[i])
            ctx->fields[i] = (char *)ctx->fields[i] +
                             query->store->core.components[ctx->components[i]]->info.size;
    }
    return give_row(pass, rows);
}

// Writes through pointers leave no trace, so tests of values are always made again.
INLINE bool batch_stands(const Pass *pass) {
    return pass->version == store_of(pass->ctx.world)->version &&
           !(pass->query->pattern->judged | pass->query->pattern->changes) && !pass->ctx.dry_run;
}

NOINLINE bool first_row(evecs_ctx *ctx, evecs_rows *rows) {
    if (ctx->event) {
        evecs__error(core_of(ctx->world), EVECS_NOT_NOW, "a listener has no rows to go through");
        return false;
    }
    if (!ctx->count) return false;
    *rows = (evecs_rows){.afresh = true, .next = ctx->entities, .end = ctx->entities + ctx->count};
    if (!batch_stands(pass_of(ctx))) return match_next_row(pass_of(ctx), rows);
    ctx->count = 1;
    return give_row(pass_of(ctx), rows);
}

bool evecs_next_row(evecs_ctx *ctx, evecs_rows *rows) {
    if (UNLIKELY(ctx->stop)) return false;
    if (UNLIKELY(rows->next == rows->end)) return !rows->end && first_row(ctx, rows);
    Pass *pass = pass_of(ctx);
    if (UNLIKELY(!batch_stands(pass))) return match_next_row(pass, rows);
    rows->afresh = false;
    ctx->entities++;
    ctx->rows[0]++;
    return UNLIKELY(pass->query->unfetched) ? step_unfetched(pass, rows) : give_row(pass, rows);
}
