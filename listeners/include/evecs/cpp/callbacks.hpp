// Calling a lambda with the fields that its parameters ask for. Include <evecs.hpp> rather than
// this file.
#pragma once

#include <evecs/cpp/entities.hpp>

#include <array>
#include <utility>

namespace evecs::detail {

template <class P> struct Parameter {
    using Pointee = std::remove_pointer_t<std::remove_reference_t<P>>;
    using Type = std::remove_cv_t<Pointee>;
    static constexpr bool is_context = std::is_same_v<Type, Context>;
    static constexpr bool is_entity = std::is_same_v<Type, Entity>;
    static constexpr bool is_field = !is_context && !is_entity;
    static constexpr bool optional = std::is_pointer_v<std::remove_reference_t<P>>;
    static constexpr bool writes = (optional || std::is_reference_v<P>)&&!std::is_const_v<Pointee>;
    static_assert(!std::is_rvalue_reference_v<P>,
                  "take a component by reference, by pointer or by value");
};

// Which term each field is. Those that a query's rows each have their own of are columns.
template <size_t count> struct Binding {
    State *state;
    std::array<evecs_parameter, count> fields;

    bool takes_terms_in_turn() const { return !count || fields[count - 1].term == count - 1; }

    // How many are columns, if they all come first; else more than there are.
    size_t leading_columns() const {
        size_t columns = 0;
        for (size_t i = 0; i < count; i++)
            if (fields[i].on_subject && columns++ != i) return count + 1;
        return columns;
    }
};

constexpr size_t nth_bit(uint32_t bits, size_t n) {
    size_t at = 0;
    while (!(bits >> at & 1) || n--) at++;
    return at;
}

// A callback is compiled in several forms, and its binding picks the one that knows the most.
// `terms` has a bit for each term that it takes, or is 0 to leave that to the binding.
template <class Indexes, class... Ps> struct Signature;
template <size_t... at, class... Ps> struct Signature<std::index_sequence<at...>, Ps...> {
    static constexpr size_t count = (size_t{Parameter<Ps>::is_field} + ... + 0);
    static constexpr bool takes_entity = (Parameter<Ps>::is_entity || ...);
    static constexpr bool takes_context = (Parameter<Ps>::is_context || ...);
    using Bound = Binding<count>;

    static constexpr size_t field_at([[maybe_unused]] size_t parameter) {
        return (size_t{(at < parameter) && Parameter<Ps>::is_field} + ... + 0);
    }

    // `rule` has all but the parameters.
    static evecs_status bind(Bound &bound, evecs_signature rule) {
        if (!(describe<Ps, field_at(at)>(bound) && ...)) return EVECS_UNKNOWN;
        rule.parameters = bound.fields.data();
        rule.count = count;
        return evecs_match_parameters(bound.state->world, &rule);
    }

    template <class P, size_t field> static bool describe([[maybe_unused]] Bound &bound) {
        using Is = Parameter<P>;
        if constexpr (Is::is_field) {
            bound.fields[field] = {bound.state->template id<typename Is::Type>(), Is::optional,
                                   Is::writes, false, 0};
            return bound.fields[field].component;
        }
        return true;
    }

    template <class P, size_t field, uint32_t terms>
    EVECS_INLINE auto *fetch([[maybe_unused]] evecs_ctx *ctx, [[maybe_unused]] const Bound &bound) {
        using Type = typename Parameter<P>::Type;
        if constexpr (!Parameter<P>::is_field) {
            return static_cast<Type *>(nullptr);
        } else {
            constexpr size_t known = terms ? nth_bit(terms, field) : 0;
            size_t term = terms ? known : bound.fields[field].term;
            return static_cast<Type *>(
                evecs_field_as(ctx, term, sizeof(Type), nullptr, uint32_t{sizeof(Type)}));
        }
    }

    // The first `columns` fields are columns; with more than there are, the binding says which.
    template <class P, size_t field, size_t columns, class Type>
    EVECS_INLINE decltype(auto)
    argument([[maybe_unused]] Context &context, [[maybe_unused]] const Bound &bound,
             [[maybe_unused]] Type *start, [[maybe_unused]] size_t row) {
        if constexpr (Parameter<P>::is_context) {
            return (context);
        } else if constexpr (Parameter<P>::is_entity) {
            return Entity(bound.state, static_cast<evecs_ctx *>(context)->entities[row]);
        } else {
            size_t index =
                (columns > count ? bound.fields[field].on_subject : field < columns) ? row : 0;
            if constexpr (Parameter<P>::optional) return start ? start + index : nullptr;
            else return start[index];
        }
    }

    template <uint32_t terms, class Closure> static void hear(evecs_ctx *ctx) noexcept {
        Closure &closure = *static_cast<Closure *>(ctx->user);
        [[maybe_unused]] Context context(closure.bound.state, ctx);
        guard(ctx, [&] {
            closure.run(argument<Ps, field_at(at), 0>(
                context, closure.bound, fetch<Ps, field_at(at), terms>(ctx, closure.bound), 0)...);
        });
    }

    // A call is so short that looking its terms up would show, so the usual ones are compiled in.
    template <class Closure, uint32_t terms = 0, size_t field = 0, size_t term = 0>
    static evecs_callback *listener([[maybe_unused]] const Bound &bound) {
        constexpr size_t most_skipped = count == 1 ? 5 : count == 2 ? 3 : count == 3 ? 2 : 1;
        if constexpr (field == count) return hear<terms, Closure>;
        else if constexpr (term > field + most_skipped || term >= EVECS_FETCHES)
            return hear<0, Closure>;
        else if (bound.fields[field].term != term)
            return listener<Closure, terms, field, term + 1>(bound);
        else return listener<Closure, terms | 1U << term, field + 1, term + 1>(bound);
    }

    // A row that throws does not keep the others from their turns.
    template <size_t columns, class Run, class... Types>
    EVECS_INLINE void visit_rows(evecs_ctx *ctx, const Bound &bound, Run &run, Types *...starts) {
        [[maybe_unused]] Context context(bound.state, ctx);
        // A system with the empty pattern runs once.
        size_t rows = count || takes_entity || ctx->entities ? ctx->count : 1;
        size_t row = 0;
        for (; row < rows && !(takes_context && ctx->stop); row++)
            guard(ctx, [&] {
                run(argument<Ps, field_at(at), columns>(context, bound, starts, row)...);
            });
        if (takes_context && row < rows) ctx->count = row;
    }

    template <size_t columns, uint32_t terms, class Closure>
    static void visit(evecs_ctx *ctx) noexcept {
        Closure &closure = *static_cast<Closure *>(ctx->user);
        visit_rows<columns>(ctx, closure.bound, closure.run,
                            fetch<Ps, field_at(at), terms>(ctx, closure.bound)...);
    }

    template <class Closure, size_t columns = 0>
    static evecs_callback *visitor(const Bound &bound) {
        if constexpr (columns <= count) {
            if (bound.leading_columns() != columns) return visitor<Closure, columns + 1>(bound);
            if constexpr (columns == count)
                if (bound.takes_terms_in_turn())
                    return visit<columns, (uint64_t{1} << count) - 1, Closure>;
        }
        return visit<columns, 0, Closure>;
    }
};

template <class... Ps> using SignatureWith = Signature<std::index_sequence_for<Ps...>, Ps...>;

template <class Result, class... Ps> SignatureWith<Ps...> deduce(Result (*)(Ps...));
template <class Result, class Of, class... Ps> SignatureWith<Ps...> deduce(Result (Of::*)(Ps...));
template <class Result, class Of, class... Ps>
SignatureWith<Ps...> deduce(Result (Of::*)(Ps...) const);
template <class Run> auto deduce(const Run &) -> decltype(deduce(&Run::operator()));

// A lambda needs its parameters' types spelt out, with no `auto`.
template <class Run> using SignatureOf = decltype(deduce(std::declval<std::decay_t<Run>>()));

// What a callback's `user` points at. `Run` is a reference for a query's pass.
template <class Run> struct Closure {
    typename SignatureOf<Run>::Bound bound;
    Run run;
    std::shared_ptr<State> keep;

    static void destroy(void *self) noexcept {
        attempt([&] { delete static_cast<Closure *>(self); });
    }
};

} // namespace evecs::detail
