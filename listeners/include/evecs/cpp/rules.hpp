// The options of listeners and systems, and what registering gives back. Include <evecs.hpp> rather
// than this file.
#pragma once

#include <evecs/cpp/callbacks.hpp>

#include <algorithm>

namespace evecs {
namespace detail {

// Each call sets the member of that name in the C description. Text has to last until the rule has
// been registered.
template <class Self, class Desc> class RuleOptions {
  public:
    Self &order(int32_t value) { return desc.order = value, self(); }
    Self &before(const char *name) { return add(befores, name); }
    Self &after(const char *name) { return add(afters, name); }

    Desc describe(const char *name, const char *match) const {
        Desc whole = desc;
        whole.name = name;
        whole.match = match;
        whole.before = befores.empty() ? nullptr : befores.data();
        whole.after = afters.empty() ? nullptr : afters.data();
        return whole;
    }

  protected:
    Self &self() { return static_cast<Self &>(*this); }
    Desc desc = {};

  private:
    Self &add(std::vector<const char *> &names, const char *name) {
        if (names.empty()) names.push_back(nullptr);
        names.insert(names.end() - 1, name);
        return self();
    }

    std::vector<const char *> befores, afters;
};

} // namespace detail

// As in Listening(EVECS_EFFECT).after("armor").on(wolf). A stage alone converts to it.
struct Listening : detail::RuleOptions<Listening, evecs_listener_desc> {
    Listening(evecs_stage stage = EVECS_EDIT) { desc.stage = stage; }
    Listening &hears(evecs_hears which) { return desc.hears = which, *this; }
    Listening &cancel_on_failure() { return desc.cancel_on_failure = true, *this; }
    Listening &handles() { return desc.handles = true, *this; }
    Listening &on(evecs_id entity, evecs_id role = EVECS_TARGET) {
        return desc.entity = entity, desc.role = role, *this;
    }
};

// As in Running().every(10).parallel(). A phase alone converts to it.
struct Running : detail::RuleOptions<Running, evecs_system_desc> {
    Running(evecs_phase phase = EVECS_SIMULATION) { desc.phase = phase; }
    Running &every(uint32_t ticks, uint32_t offset = 0) {
        return desc.every = ticks, desc.offset = offset, *this;
    }
    Running &parents_first() { return desc.parents_first = true, *this; }
    Running &parallel() { return desc.parallel = true, *this; }
    Running &formerly(const char *name) { return desc.formerly = name, *this; }
};

// A registered rule, or 0 if it was refused. It stays when this is thrown away.
class Rule {
  public:
    Rule(detail::State *of, evecs_rule value) : state(of), rule(value) {}
    operator evecs_rule() const { return rule; }
    evecs_status unregister() const { return evecs_unregister(state->world, rule); }

  private:
    friend class Handle;
    detail::State *state;
    evecs_rule rule;
};

// Unregisters its rule for good when it goes. The rule, its mod or its world may have gone first.
class Handle {
  public:
    Handle() = default;
    Handle(Rule of) : state(of ? of.state->shared_from_this() : nullptr), rule(of) {}
    Handle(Handle &&other) noexcept : state(std::move(other.state)), rule(other.rule) {}
    Handle &operator=(Handle other) noexcept {
        std::swap(state, other.state);
        std::swap(rule, other.rule);
        return *this;
    }
    ~Handle() { reset(); }

    explicit operator bool() const {
        return state && state->is_running() && evecs_is_registered(state->world, rule);
    }

    // The rule's lambda may be what owns this handle.
    void reset() {
        std::shared_ptr<detail::State> taken = std::move(state);
        if (taken && taken->is_running()) evecs_unregister_for_good(taken->world, rule);
    }

  private:
    std::shared_ptr<detail::State> state;
    evecs_rule rule = 0;
};

// An evecs_query. It may outlast its mod and its world, and then refuses to run.
class Query {
  public:
    Query() = default;
    Query(detail::State *of, const evecs_query_desc &desc) : owned(new Owned(of, desc)) {}

    explicit operator bool() const { return owned && owned->get(); }
    operator evecs_query *() const { return owned ? owned->get() : nullptr; }

    // Calls `run` for each row. Its parameters are checked the first time.
    template <class Run> evecs_status each(Run &&run) const {
        using Signature = detail::SignatureOf<Run>;
        using Closure = detail::Closure<Run &>;
        if (!*this) return EVECS_STALE;
        Closure closure = {{owned->types.get(), {}}, run, nullptr};
        if (evecs_status status = bind<Signature>(closure.bound)) return status;
        return evecs_query_each(owned->query, Signature::template visitor<Closure>(closure.bound),
                                &closure);
    }

  private:
    struct Owned {
        Owned(detail::State *of, const evecs_query_desc &desc)
            : types(of->shared_from_this()),
              owner(detail::State::of(of->world)->shared_from_this()),
              query(evecs_query_new(of->world, &desc)), match(desc.match ? desc.match : ""),
              parallel(desc.parallel) {}
        Owned(const Owned &) = delete;
        ~Owned() { evecs_query_free(get()); }
        evecs_query *get() const { return owner->is_running() ? query : nullptr; }

        std::shared_ptr<detail::State> types, owner;
        evecs_query *query;
        std::string match;
        bool parallel;
        std::vector<std::pair<const char *, std::vector<evecs_parameter>>> checked;
    };

    template <class Signature> evecs_status bind(typename Signature::Bound &bound) const {
        const char *key = &detail::Key<Signature>::byte;
        for (const auto &[signature, fields] : owned->checked) {
            if (signature != key) continue;
            std::copy_n(fields.begin(), Signature::count, bound.fields.begin());
            return EVECS_OK;
        }
        evecs_status status = Signature::bind(
            bound, {nullptr, owned->match.c_str(), nullptr, 0, false, false, owned->parallel});
        if (!status) owned->checked.push_back({key, {bound.fields.begin(), bound.fields.end()}});
        return status;
    }

    std::unique_ptr<Owned> owned;
};

} // namespace evecs
