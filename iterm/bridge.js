// The iTerm2 bridge, in JavaScript for Automation. The action is the first
// argument and its request is JSON on standard input, so nobody's text is ever
// script. The answer is JSON too: {result} or {failure}.
//
// Each call of a property or command is an Apple event, and the person may
// move or close anything between two of them.
ObjC.import('Foundation');

const ITERM = 'com.googlecode.iterm2';
const NO_SUCH_OBJECT = -1728;
const INVALID_INDEX = -1719;
const RETURN_KEY = 36;
const TRIES = 5;
const LABEL = 'user.cuemuxLabel';

let iterm;
// The application that an error number would be about.
let addressee = 'iTerm2';

function refuse(kind) {
  throw {kind: kind};
}

// running() asks macOS. Almost anything else would launch iTerm2.
function connect() {
  try {
    iterm = Application(ITERM);
  } catch (notInstalled) {
    refuse('not-running');
  }
  if (!iterm.running()) refuse('not-running');
}

function systemEvents(use) {
  addressee = 'System Events';
  use(Application('System Events'));
  addressee = 'iTerm2';
}

// steadily repeats an attempt that found its objects moved.
function steadily(attempt) {
  for (let tries = TRIES; tries > 0; tries--) {
    try {
      return attempt();
    } catch (error) {
      if (error.errorNumber !== NO_SUCH_OBJECT && error.errorNumber !== INVALID_INDEX) throw error;
    }
  }
  refuse('unsteady');
}

// survey reads properties of all sessions with one event each, and returns a
// place for every session. Such reads go by position, so they count only if the
// order was the same before and after.
function survey(properties) {
  return steadily(() => {
    const all = iterm.windows.tabs.sessions;
    const ids = all.id();
    const windows = iterm.windows.id();
    const columns = properties.map(property => all[property]());
    if (JSON.stringify(ids) !== JSON.stringify(all.id())) throw {errorNumber: INVALID_INDEX};
    const places = [];
    // A closed window that can still be brought back has null for its tabs.
    ids.forEach((tabs, w) => (tabs || []).forEach((sessions, t) => (sessions || []).forEach((id, s) => {
      const window = iterm.windows.byId(windows[w]);
      const facts = {id: id, window: w + 1, tab: t + 1};
      properties.forEach((property, p) => { facts[property] = columns[p][w][t][s]; });
      places.push({
        facts: facts, split: sessions.length > 1,
        window: window, tab: window.tabs[t], session: window.tabs[t].sessions.byId(id),
      });
    })));
    return places;
  });
}

// at acts on the session with this id. A tab has no id, so a place goes stale
// when its tab moves; the session in it is named by id, and so is never another.
function at(id, act, properties) {
  return steadily(() => {
    const place = survey(properties || []).find(candidate => candidate.facts.id === id);
    if (!place) refuse('closed');
    return act(place);
  });
}

function unlessClosed(act) {
  try {
    return act();
  } catch (error) {
    if (error.kind !== 'closed') throw error;
  }
}

function variable(session, name) {
  return session.variable({named: name}) || '';
}

// The tab that runs tmux -CC takes keys as commands: Escape detaches.
function guardGateway(session) {
  if (variable(session, 'tmuxRole') === 'gateway') refuse('gateway');
}

const PROPERTIES = ['name', 'tty', 'rows', 'columns'];

// The contents hold all of the scrollback, and end each line with a space for
// its unused cells. A negative history keeps every line.
function describe(place, history) {
  const facts = place.facts;
  facts.current = !place.split || place.tab.currentSession.id() === facts.id;
  facts.tmuxRole = variable(place.session, 'tmuxRole');
  if (facts.tmuxRole === 'client') {
    facts.tmuxPane = '%' + variable(place.session, 'tmuxWindowPane');
    facts.tmuxPID = Number(variable(place.session, 'pid'));
  }
  facts.title = variable(place.session, 'terminalWindowName');
  facts.path = variable(place.session, 'path');
  facts.label = variable(place.session, LABEL);
  const lines = (place.session.contents() || '').replace(/\n$/, '').split('\n');
  facts.lines = lines.slice(history < 0 ? 0 : -(facts.rows + history)).map(line => line.replace(/ $/, ''));
  return facts;
}

function currentSession() {
  const window = iterm.currentWindow();
  return window ? window.currentSession.id() : '';
}

function hasKeyboard(id) {
  return iterm.frontmost() && currentSession() === id;
}

function select(id) {
  at(id, place => {
    place.window.select();
    place.tab.select();
    place.session.select();
  });
}

// What has the person's attention, and what is in front in the tab and window
// of a session that is about to be selected.
function noteFocus(id) {
  ObjC.import('AppKit');
  const covered = id ? at(id, place => [place.tab.currentSession.id(), place.window.currentSession.id()]) : [];
  return {
    app: ObjC.unwrap($.NSWorkspace.sharedWorkspace.frontmostApplication.bundleIdentifier) || '',
    sessions: covered.concat(currentSession()).filter((other, i, all) => other && all.indexOf(other, i + 1) < 0),
  };
}

function restoreFocus(focus) {
  focus.sessions.forEach(id => unlessClosed(() => select(id)));
  if (focus.app && focus.app !== ITERM) {
    const app = Application(focus.app);
    if (app.running()) app.activate();
  }
}

// create returns the new session's id, or nothing if it has ended already.
// iTerm2 names the tab by position, so that only decides among new sessions.
function create(command) {
  const ids = () => survey([]).map(place => place.facts.id);
  const old = ids();
  const window = iterm.currentWindow();
  const made = window
    ? window.createTabWithDefaultProfile({command: command})
    : iterm.createWindowWithDefaultProfile({command: command});
  if (!made) refuse('no-tab');
  const fresh = ids().filter(id => !old.includes(id));
  return fresh.length > 1 ? fresh.find(id => id === made.currentSession.id()) : fresh[0];
}

const actions = {
  version: () => iterm.version(),

  list: request => survey(PROPERTIES)
    .filter(place => !request.ids || request.ids.includes(place.facts.id))
    .flatMap(place => {
      try {
        return [describe(place, request.history)];
      } catch (moved) {
        return unlessClosed(() => [at(place.facts.id, again => describe(again, request.history), PROPERTIES)]) || [];
      }
    }),

  write: request => at(request.id, place => {
    guardGateway(place.session);
    place.session.write({text: request.text, newline: false});
  }),

  applicationKeys: request => at(request.id, place => variable(place.session, 'applicationKeypad') === '1'),

  // macOS brings an application forward in its own time, or not at all.
  focus: request => {
    select(request.id);
    iterm.activate();
    for (let looks = 0; !hasKeyboard(request.id); looks++) {
      if (looks === 40) refuse('no-focus');
      delay(0.05);
    }
  },

  // The first event to System Events may raise a permission dialog. That must
  // be over before focus is taken, not come between its check and the key.
  prepareKeys: request => {
    at(request.id, place => guardGateway(place.session));
    systemEvents(events => events.uiElementsEnabled());
    return noteFocus(request.id);
  },

  pressReturn: request => {
    at(request.id, place => guardGateway(place.session));
    if (!hasKeyboard(request.id)) refuse('no-focus');
    systemEvents(events => events.keyCode(RETURN_KEY));
    // The key is only queued so far, and would follow the focus elsewhere.
    delay(0.15);
  },

  // If the person has gone elsewhere meanwhile, they stay there.
  giveBack: request => {
    if (currentSession() !== request.id) return;
    restoreFocus({sessions: request.focus.sessions, app: iterm.frontmost() ? request.focus.app : ''});
  },

  open: request => {
    const focus = noteFocus('');
    try {
      const id = create(request.command);
      if (request.label) {
        at(id, place => {
          // The name lasts only until the program sets a title.
          place.session.name = request.label;
          place.session.setVariable({named: LABEL, to: request.label});
        });
      }
      return at(id, place => describe(place, 0), PROPERTIES);
    } finally {
      if (request.background) restoreFocus(focus);
      else iterm.activate();
    }
  },

  close: request => at(request.id, place => {
    guardGateway(place.session);
    place.session.close();
  }),
};

function run(argv) {
  const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const request = JSON.parse(ObjC.unwrap($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding)));
  let answer;
  try {
    connect();
    answer = {result: actions[argv[0]](request)};
  } catch (error) {
    answer = {failure: {kind: error.kind, number: error.errorNumber, message: error.message, app: addressee}};
  }
  // ASCII only, so that no locale has a say in how it is printed.
  return JSON.stringify(answer).replace(/[^ -~]/g, c => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));
}
