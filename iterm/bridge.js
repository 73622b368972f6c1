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
let targetApp = 'iTerm2';
// Where sessions were last seen, by id. The caller keeps these between runs.
let addresses = {};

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
  targetApp = 'System Events';
  use(Application('System Events'));
  targetApp = 'iTerm2';
}

function hasMoved(error) {
  return error.errorNumber === NO_SUCH_OBJECT || error.errorNumber === INVALID_INDEX;
}

// retrying repeats an attempt that found its objects moved.
function retrying(attempt) {
  for (let tries = TRIES; tries > 0; tries--) {
    try {
      return attempt();
    } catch (error) {
      if (!hasMoved(error)) throw error;
    }
  }
  refuse('unsteady');
}

function placeOf(id, address) {
  const window = iterm.windows.byId(address.window);
  const tab = window.tabs[address.tab];
  return {facts: {id: id}, window: window, tab: tab, session: tab.sessions.byId(id)};
}

// survey returns a place for every session. If given, readInBulk adds facts with
// one event for all sessions. Such reads go by position, so they count only if the
// order was the same before and after.
function survey(readInBulk) {
  return retrying(() => {
    const all = iterm.windows.tabs.sessions;
    const ids = all.id();
    const windows = iterm.windows.id();
    const places = [];
    // A closed window that can still be brought back has null for its tabs.
    ids.forEach((tabs, w) => (tabs || []).forEach((sessions, t) => (sessions || []).forEach((id, s) => {
      addresses[id] = {window: windows[w], tab: t};
      const place = placeOf(id, addresses[id]);
      Object.assign(place.facts, {window: w + 1, tab: t + 1});
      places.push(Object.assign(place, {split: sessions.length > 1, position: [w, t, s]}));
    })));
    if (readInBulk) readInBulk(all, places);
    if (JSON.stringify(ids) !== JSON.stringify(all.id())) throw {errorNumber: INVALID_INDEX};
    return places;
  });
}

// at calls act with the place of the session with this id. A tab has no id, so a place goes stale
// when its tab moves. The session is addressed by id, so a stale place fails rather than reach
// another session.
function at(id, act) {
  return retrying(() => {
    const place = survey().find(candidate => candidate.facts.id === id);
    if (!place) refuse('closed');
    return act(place);
  });
}

// atSession is like at, for an act that needs only the session, not its tab or window. It first
// tries the session's last known address, which saves a survey.
function atSession(id, act) {
  try {
    if (addresses[id]) return act(placeOf(id, addresses[id]).session);
  } catch (error) {
    if (!hasMoved(error)) throw error;
  }
  return at(id, place => act(place.session));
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

const PROPERTIES = ['name', 'tty', 'rows', 'columns', 'contents'];
const VARIABLES = {tmuxRole: 'tmuxRole', title: 'terminalWindowName', path: 'path', label: LABEL};

// readAll gives every place its properties, and its variables if iTerm2 answers a
// command for many sessions with one value each, nested as they are.
function readAll(all, places) {
  const assign = (fact, values) => places.forEach(place => {
    const value = place.position.reduce((list, i) => Array.isArray(list) ? list[i] : undefined, values);
    if (value !== undefined) place.facts[fact] = value;
  });
  PROPERTIES.forEach(property => assign(property, all[property]()));
  Object.keys(VARIABLES).forEach(fact => {
    try {
      const values = all.variable({named: VARIABLES[fact]});
      const count = values.reduce((sum, tabs) => sum + (tabs || []).flat().length, 0);
      if (count === places.length) assign(fact, values);
    } catch (unsupported) {
      // complete asks each session.
    }
  });
}

// complete reads those of the facts that are not known yet, with one event each.
// The contents hold all of the scrollback, and end each line with a space for its
// unused cells. A negative history keeps every line.
function complete(known, session, wanted, history) {
  const facts = Object.assign({}, known);
  wanted.filter(fact => !(fact in facts)).forEach(fact => {
    facts[fact] = fact in VARIABLES ? variable(session, VARIABLES[fact]) : session[fact]();
  });
  const lines = (facts.contents || '').replace(/\n$/, '').split('\n');
  facts.lines = lines.slice(history < 0 ? 0 : -(facts.rows + history)).map(line => line.replace(/ $/, ''));
  delete facts.contents;
  return facts;
}

function describe(place, history) {
  const facts = complete(place.facts, place.session, PROPERTIES.concat(Object.keys(VARIABLES)), history);
  facts.current = !place.split || place.tab.currentSession.id() === facts.id;
  if (facts.tmuxRole === 'client') {
    facts.tmuxPane = '%' + variable(place.session, 'tmuxWindowPane');
    facts.tmuxPID = Number(variable(place.session, 'pid'));
  }
  return facts;
}

// list reads in bulk, unless that would fetch mostly scrollback that nobody asked for.
function list(request) {
  const isWanted = place => !request.ids || request.ids.includes(place.facts.id);
  const places = survey((all, found) => {
    const wanted = found.filter(isWanted).length;
    if (wanted > 1 && wanted * 4 >= found.length) readAll(all, found);
  });
  return places.filter(isWanted).flatMap(place => {
    try {
      return [describe(place, request.history)];
    } catch (moved) {
      return unlessClosed(() => [at(place.facts.id, again => describe(again, request.history))]) || [];
    }
  });
}

function read(request) {
  const wanted = ['rows', 'columns', 'contents', 'title', 'label'];
  return request.ids.flatMap(id =>
    unlessClosed(() => [atSession(id, session => complete({id: id}, session, wanted, request.history))]) || []);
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

// noteFocus records the frontmost application and the current session. Given the id of a session
// about to be selected, it also records which sessions that would cover in its tab and window.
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

// create returns the new session's id, or nothing if it has ended already. iTerm2 refers to the
// new tab by position, which can shift, so that reference only chooses among the sessions that are
// new.
function create(command) {
  const ids = () => survey().map(place => place.facts.id);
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

  list: list,
  read: read,

  write: request => atSession(request.id, session => {
    guardGateway(session);
    session.write({text: request.text, newline: false});
  }),

  applicationKeys: request => atSession(request.id, session => variable(session, 'applicationKeypad') === '1'),

  // macOS brings an application forward in its own time, or not at all.
  focus: request => {
    select(request.id);
    iterm.activate();
    for (let polls = 0; !hasKeyboard(request.id); polls++) {
      if (polls === 40) refuse('no-focus');
      delay(0.05);
    }
  },

  // The first event to System Events may raise a permission dialog. That must
  // be over before focus is taken, not come between its check and the key.
  prepareKeys: request => {
    atSession(request.id, guardGateway);
    systemEvents(events => events.uiElementsEnabled());
    return noteFocus(request.id);
  },

  pressReturn: request => {
    atSession(request.id, guardGateway);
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
      return at(id, place => describe(place, 0));
    } finally {
      if (request.background) restoreFocus(focus);
      else iterm.activate();
    }
  },

  close: request => atSession(request.id, session => {
    guardGateway(session);
    session.close();
  }),
};

function run(argv) {
  const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const request = JSON.parse(ObjC.unwrap($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding)));
  let answer;
  try {
    connect();
    addresses = request.addresses || {};
    answer = {result: actions[argv[0]](request), addresses: addresses};
  } catch (error) {
    answer = {failure: {kind: error.kind, number: error.errorNumber, message: error.message, app: targetApp}};
  }
  // ASCII only, so that the locale cannot change how it is printed.
  return JSON.stringify(answer).replace(/[^ -~]/g, c => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));
}
