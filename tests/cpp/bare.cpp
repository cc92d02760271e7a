// Built with no exceptions and no RTTI.
#include <evecs.hpp>

struct Chat {
    std::string text;
};

int main() {
    evecs::World world;
    world.component<Chat>("Chat", evecs::member("text", &Chat::text));
    evecs::Handle shout = world.listen("shout", "Chat", [](Chat &chat) { chat.text += "!"; });
    world.system("echo", "Chat", [&](Chat &chat) { world.fire(chat); });
    evecs::Entity bard = world.spawn(Chat{"hey"});
    world.step(2);
    return bard.get<Chat>()->text == "hey!!" ? 0 : 1;
}
