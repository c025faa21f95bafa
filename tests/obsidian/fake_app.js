// Loads a vault's installed plugin into a fake of the Obsidian app, acts as a person would, and prints
// what they would then see. The vault's files and the obsidian-bridge command are real.
//   node fake_app.js VAULT '[{"open": "a.md"}, {"command": "sync"}]'
"use strict";

const childProcess = require("child_process");
const { once } = require("events");
const fs = require("fs");
const Module = require("module");
const path = require("path");

const [root, steps] = [process.argv[2], JSON.parse(process.argv[3])];
const pluginFolder = path.join(root, ".obsidian/plugins/obsidian-bridge");
const seen = { commands: [], notices: [], opened: [], suggestions: [], modal: [], status: [], tooltip: "" };
const commands = new Map();
const views = [];
const servers = [];
let plugin, modal, statusBarClick, layoutReady;

const { spawn } = childProcess;
childProcess.spawn = (...given) => servers[servers.push(spawn(...given)) - 1];
const isRunning = (server) => Boolean(server.pid) && server.exitCode === null && server.signalCode === null;
async function ended(server) {
  server.ref();
  if (isRunning(server)) await once(server, "exit");
}

class Element {
  text = "";
  children = [];
  createEl(_tag, { text = "" } = {}) {
    this.children.push(Object.assign(new Element(), { text }));
    return this.children.at(-1);
  }
  createDiv(options) {
    return this.createEl("div", options);
  }
  setText(text) {
    this.text = text;
  }
  addClass() {}
  get lines() {
    return [this.text, ...this.children.flatMap((child) => child.lines)].filter(Boolean);
  }
}

class TFile {
  static all = new Map();
  static at(name) {
    if (!fs.existsSync(path.join(root, name))) return null;
    if (!TFile.all.has(name)) {
      TFile.all.set(name, Object.assign(new TFile(), { path: name, basename: path.parse(name).name }));
    }
    return TFile.all.get(name);
  }
}

class MarkdownView {
  async save() {
    await new Promise((resolve) => setTimeout(resolve, 20));
    if (this.unsaved) fs.writeFileSync(path.join(root, this.file.path), this.unsaved);
    this.unsaved = undefined;
  }
}

class FileSystemAdapter {
  getBasePath = () => root;
}

class Modal {
  titleEl = new Element();
  contentEl = new Element();
  constructor(app) {
    this.app = app;
  }
  open() {
    modal = this;
  }
  onClose() {}
}

class SuggestModal extends Modal {
  setPlaceholder() {}
}

class FuzzySuggestModal extends SuggestModal {
  getSuggestions(query) {
    return this.getItems().filter((item) => this.getItemText(item).includes(query));
  }
  renderSuggestion(item, element) {
    element.setText(this.getItemText(item));
  }
  onChooseSuggestion(item) {
    return this.onChooseItem(item);
  }
}

const app = {
  fileManager: { generateMarkdownLink: (file) => `[[${file.basename}]]` },
  metadataCache: {
    getFileCache(file) {
      const blocks = {};
      for (const [line, text] of fs.readFileSync(path.join(root, file.path), "utf8").split("\n").entries()) {
        const anchor = / \^([a-z0-9-]+)$/.exec(text);
        if (anchor) blocks[anchor[1]] = { position: { start: { line } } };
      }
      return { blocks };
    },
  },
  vault: {
    adapter: new FileSystemAdapter(),
    getAbstractFileByPath: TFile.at,
    getMarkdownFiles: () =>
      fs
        .readdirSync(root, { recursive: true })
        .filter((name) => name.endsWith(".md") && !name.startsWith("."))
        .map((name) => TFile.at(name.replaceAll(path.sep, "/"))),
  },
  workspace: {
    onLayoutReady: (callback) => (layoutReady = callback),
    getActiveFile: () => views.at(-1)?.file ?? null,
    // A tab in the background has a placeholder for a view, which cannot save.
    getLeavesOfType: () => [{ view: {} }, ...views.map((view) => ({ view }))],
    getLeaf: () => ({ openFile: async (file, state) => seen.opened.push({ path: file.path, ...state?.eState }) }),
  },
};

class Plugin {
  app = app;
  addCommand(command) {
    commands.set(command.id, command);
    seen.commands.push(command.id);
  }
  addStatusBarItem() {
    return Object.assign(new Element(), { setText: (text) => seen.status.push(text) });
  }
  registerDomEvent(_element, _type, callback) {
    statusBarClick = callback;
  }
  registerInterval(timer) {
    clearInterval(timer);
  }
  async loadData() {
    const file = path.join(pluginFolder, "data.json");
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : null;
  }
}

const obsidian = {
  ...{ FileSystemAdapter, FuzzySuggestModal, MarkdownView, Modal, Plugin, SuggestModal, TFile },
  Notice: function (message) {
    seen.notices.push(message);
  },
  moment: require("moment"),
  normalizePath: (name) => name.normalize("NFC"),
  setTooltip: (_element, text) => (seen.tooltip = text),
};
const load = Module._load;
Module._load = (name, ...rest) => (name === "obsidian" ? obsidian : load(name, ...rest));
globalThis.window = globalThis;

let suggestions = [];
const actions = {
  ready: () => layoutReady(),
  crash: () => servers.at(-1).kill("SIGKILL"),
  save: () => views.at(-1).save(),
  unload() {
    plugin.onunload();
    return Promise.all(servers.map(ended));
  },
  click: (times) => Promise.all(Array.from({ length: times }, () => statusBarClick())),
  open: (name) => views.push(Object.assign(new MarkdownView(), { file: TFile.at(name), selection: "" })),
  select: (text) => (views.at(-1).selection = text),
  edit([before, after]) {
    const view = views.at(-1);
    view.unsaved = fs.readFileSync(path.join(root, view.file.path), "utf8").replace(before, after);
  },
  command(id) {
    const { callback, editorCallback } = commands.get(id);
    const view = views.at(-1);
    return callback ? callback() : editorCallback({ getSelection: () => view.selection }, view);
  },
  // Obsidian asks again at each key, and shows whichever answer comes last.
  async type(text) {
    const typed = [...text].map((_, index, keys) => keys.slice(0, index + 1).join(""));
    await Promise.all(typed.map(async (query) => (suggestions = await modal.getSuggestions(query))));
    seen.suggestions = suggestions.map((item) => {
      const element = new Element();
      modal.renderSuggestion(item, element);
      return element.lines;
    });
  },
  choose(index) {
    modal.onClose();
    return modal.onChooseSuggestion(suggestions[index]);
  },
};

(async () => {
  plugin = new (require(path.join(pluginFolder, "main.js")))();
  plugin.onload();
  for (const [action, value] of steps.flatMap(Object.entries)) await actions[action](value);
  if (modal) seen.modal = [...modal.titleEl.lines, ...modal.contentEl.lines];
  seen.servers = servers.map((server) => ({ pid: server.pid, running: isRunning(server) }));
  console.log(JSON.stringify(seen));
})();
