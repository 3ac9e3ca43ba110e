#include "tui/terminal.h"

#include "base/files.h"

#include <csignal>
#include <map>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_NOMACROS
#include <curses.h>

namespace loops::tui {
namespace {

constexpr std::string_view paste_marks_on = "\033[?2004h";
constexpr std::string_view paste_marks_off = "\033[?2004l";
constexpr int paste_begins_code = KEY_MAX + 1001;
constexpr int paste_ends_code = KEY_MAX + 1002;
constexpr int escape_delay_ms = 50;
constexpr std::array crashes{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
constexpr std::size_t tone_count = static_cast<std::size_t>(Tone::bad) + 1;

/// Colours by tone, and the background of bars and selections. -1 is the terminal's own.
struct Palette {
    std::array<short, tone_count> tones;
    short shade;
};
constexpr Palette dark_palette{{-1, -1, 246, 75, 114, 80, 221, 210}, 237};
constexpr Palette light_palette{{-1, -1, 241, 25, 22, 24, 94, 160}, 254};
constexpr Palette eight_colours{{-1, -1, -1, COLOR_MAGENTA, COLOR_GREEN, COLOR_CYAN, COLOR_YELLOW, COLOR_RED},
                                -1};

constexpr Palette eight_light_colours{
    {-1, -1, -1, COLOR_BLUE, COLOR_GREEN, COLOR_BLUE, COLOR_MAGENTA, COLOR_RED}, -1};

/// What restores the terminal after a crash. It is prepared early: a signal handler may not call ncurses.
struct Rescue {
    termios modes{};
    std::string codes;
};

Rescue& rescue() {
    static Rescue kept;
    return kept;
}

void rescue_terminal(int signal) {
    [[maybe_unused]] const auto sent = write(STDOUT_FILENO, rescue().codes.data(), rescue().codes.size());
    tcsetattr(STDIN_FILENO, TCSANOW, &rescue().modes);
    (void)std::signal(signal, SIG_DFL);
    (void)raise(signal);
}

std::string capability(const char* name) {
    const char* codes = tigetstr(name);
    return codes == nullptr ? "" : codes;
}

bool has_shades() { return COLORS >= 256; }

void load_palette(Theme theme) {
    const Palette& plain = theme == Theme::dark ? eight_colours : eight_light_colours;
    const Palette& shaded = theme == Theme::dark ? dark_palette : light_palette;
    const Palette& palette = has_shades() ? shaded : plain;
    for (std::size_t tone = 0; tone < tone_count; ++tone) {
        init_pair(static_cast<short>(1 + tone), palette.tones.at(tone), -1);
        init_pair(static_cast<short>(1 + tone_count + tone), palette.tones.at(tone), palette.shade);
    }
}

void set_style(const Cell& cell, bool coloured) {
    const bool shades = coloured && has_shades();
    attr_t look = one_of(cell.tone, Tone::strong, Tone::accent, Tone::bad) ? A_BOLD : A_NORMAL;
    std::size_t pair = coloured ? 1 + static_cast<std::size_t>(cell.tone) : 0;
    if (cell.mark == Mark::cursor || (cell.mark == Mark::bar && !shades)) {
        look |= A_REVERSE;
        pair = shades ? 1 + static_cast<std::size_t>(Tone::accent) : 0;
    } else if (cell.mark != Mark::none && shades) {
        pair += tone_count;
    } else if (cell.mark == Mark::chosen) {
        look |= A_BOLD;
    } else if (cell.tone == Tone::faint && !shades) {
        look |= A_DIM;
    }
    attr_set(look, static_cast<short>(pair), nullptr);
}

/// Zero for a key that has no use here.
Key named_key(wint_t code) {
    static const std::map<wint_t, Key> keys{
        {KEY_UP, key::up},
        {KEY_DOWN, key::down},
        {KEY_LEFT, key::left},
        {KEY_RIGHT, key::right},
        {KEY_PPAGE, key::page_up},
        {KEY_NPAGE, key::page_down},
        {KEY_HOME, key::home},
        {KEY_END, key::end},
        {KEY_BTAB, key::back_tab},
        {KEY_DC, key::erase_ahead},
        {KEY_BACKSPACE, key::backspace},
        {KEY_ENTER, key::enter},
        {paste_begins_code, key::paste_begins},
        {paste_ends_code, key::paste_ends},
    };
    return keys.contains(code) ? keys.at(code) : 0;
}

} // namespace

Terminal::Terminal() {
    if (tcgetattr(STDIN_FILENO, &rescue().modes) != 0 || isatty(STDOUT_FILENO) == 0) {
        throw bad_input("`loops top` needs a terminal: use `ssh -t`, or `loops status` in a script");
    }
    use_utf8();
    const bool known = newterm(nullptr, stdout, stdin) != nullptr;
    if (!known || capability("cup").empty()) {
        if (known) {
            endwin();
        }
        throw bad_input(
            "$TERM names no terminal that is known here and can show a screen: try TERM=xterm-256color");
    }
    rescue().codes = std::string(paste_marks_off) + capability("sgr0") + capability("cnorm") +
                     capability("rmkx") + capability("rmcup");
    for (const int signal : crashes) {
        (void)std::signal(signal, rescue_terminal);
    }
    // The handlers that ncurses has set would turn these into exit code 1.
    (void)std::signal(SIGINT, SIG_DFL);
    (void)std::signal(SIGTERM, SIG_DFL);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(escape_delay_ms);
    curs_set(0);
    define_key("\033[200~", paste_begins_code);
    define_key("\033[201~", paste_ends_code);
    (void)write_all(STDOUT_FILENO, paste_marks_on);
    coloured_ = !colour_is_refused() && has_colors() && start_color() == OK && use_default_colors() == OK;
}

Terminal::~Terminal() {
    (void)write_all(STDOUT_FILENO, paste_marks_off);
    endwin();
    for (const int signal : crashes) {
        (void)std::signal(signal, SIG_DFL);
    }
}

Size Terminal::measure() const {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col)) {
        resizeterm(size.ws_row, size.ws_col);
    }
    return {COLS, LINES};
}

void Terminal::paint(const Grid& grid, Theme theme) {
    if (coloured_ && std::exchange(theme_, theme) != theme) {
        load_palette(theme);
    }
    erase();
    for (int y = 0; y < grid.size().height; ++y) {
        for (int x = 0; x < grid.size().width; ++x) {
            if (const Cell& cell = grid.at(x, y); !cell.text.empty()) {
                set_style(cell, coloured_);
                mvaddstr(y, x, cell.text.c_str());
            }
        }
    }
    refresh();
}

std::optional<Key> Terminal::next_key() const {
    wint_t code = 0;
    for (int kind = get_wch(&code); kind != ERR; kind = get_wch(&code)) {
        const Key pressed = kind == KEY_CODE_YES ? named_key(code) : static_cast<Key>(code);
        if (pressed == key::control('l')) {
            clearok(curscr, true);
        } else if (pressed != 0) {
            return pressed;
        }
    }
    return std::nullopt;
}

void Terminal::lend(const std::function<void()>& work) const {
    (void)write_all(STDOUT_FILENO, paste_marks_off);
    endwin();
    work();
    refresh();
    (void)write_all(STDOUT_FILENO, paste_marks_on);
}

} // namespace loops::tui
