// @ts-check
// Obsidian's controls for the obsidian-bridge command, which does all the work.
// Obsidian loads this one file as it is. `init` and `doctor --fix` replace it, so edits here are lost.
"use strict";

const { execFile, spawn } = require("child_process");
const { delimiter, isAbsolute } = require("path");
const { createInterface } = require("readline");
const obsidian = require("obsidian");

const LINT_REPORT = "reports/lint.md";
const REPAIR = "Run `obsidian-bridge doctor --fix` in this vault's folder.";
const COMMAND_TIMEOUT_MS = 15 * 60_000; // the first sync of a large vault indexes every page
const STATUS_EVERY_MS = 5 * 60_000;
const TYPING_PAUSE_MS = 50;
const ERROR_NOTICE_MS = 15_000;

/**
 * @typedef {{killed?: boolean, code?: string | number | null, message?: string}} Failure
 * @typedef {{id: string, text: string, status: string, confidence: number | null}} Claim
 * @typedef {{path: string, title: string, corpus: string, snippet: string, startLine: number,
 *   claim?: Claim}} Hit
 * @typedef {{date: string, actor: string, change: string, summary: string | null, reason: string | null,
 *   before: Claim | null, after: Claim | null}} HistoryEvent
 */

class BridgePlugin extends obsidian.Plugin {
  /** @type {HTMLElement | undefined} */
  statusItem;
  /** @type {Set<string>} */
  shownWarnings = new Set();
  syncing = false;
  searchServer = new SearchServer(this);

  onload() {
    this.addCommand({ id: "sync", name: "Sync now", callback: () => this.attempt(() => this.sync()) });
    this.addCommand({ id: "search", name: "Search", callback: () => new SearchModal(this).open() });
    this.addCommand({
      id: "add-claim",
      name: "Add a claim from the selection",
      editorCallback: (editor, view) => this.chooseClaimPage(editor.getSelection().trim(), view.file),
    });
    this.addCommand({
      id: "history",
      name: "History of this page",
      callback: () => this.attempt(() => this.showHistory()),
    });
    this.addCommand({
      id: "lint",
      name: "Lint and open the report",
      callback: () => this.attempt(() => this.lint()),
    });
    this.addCommand({ id: "review", name: "Open the review", callback: () => this.attempt(() => this.review()) });

    this.statusItem = this.addStatusBarItem();
    this.statusItem.addClass("mod-clickable");
    this.registerDomEvent(this.statusItem, "click", () => this.attempt(() => this.sync()));
    const keepUp = () => Promise.all([this.searchServer.warm(), this.refreshStatus()]);
    this.app.workspace.onLayoutReady(keepUp);
    this.registerInterval(window.setInterval(keepUp, STATUS_EVERY_MS));
  }

  onunload() {
    this.searchServer.close();
  }

  async sync() {
    if (this.syncing) {
      new obsidian.Notice("A sync is already running.");
      return;
    }
    this.syncing = true;
    this.statusItem?.setText("Wiki: syncing…");
    try {
      await this.saveEditors();
      const reply = await this.run(["sync"]);
      const done = ["committed", "pulled", "pushed"].filter((step) => amount(reply[step]));
      if (amount(reply.conflicts)) done.push(`${count(amount(reply.conflicts), "conflict")} to review`);
      if (amount(reply.held)) {
        done.push(`${count(amount(reply.held), "file")} held back`);
        this.shownWarnings.clear(); // the way out is worth saying again
      }
      this.report(done.length ? `Synced: ${done.join(", ")}.` : "Synced: nothing had changed.", reply);
    } finally {
      this.syncing = false;
      await this.refreshStatus();
    }
  }

  /**
   * @param {string} text
   * @param {obsidian.TFile | null} source
   */
  chooseClaimPage(text, source) {
    if (!text || !source) {
      new obsidian.Notice("Select the sentence that makes the claim first.");
      return;
    }
    new PageModal(this.app, source, (page) => this.attempt(() => this.addClaim(page, text, source))).open();
  }

  /**
   * @param {obsidian.TFile} page
   * @param {string} text
   * @param {obsidian.TFile} source
   */
  async addClaim(page, text, source) {
    await this.saveEditors();
    const link = this.app.fileManager.generateMarkdownLink(source, page.path);
    const options = [`--source=${link}`, `--quote=${text}`];
    const reply = await this.run(["apply", "claim", ...options], [page.path, text]);
    const outcome = reply.changed ? `Claim added to ${page.basename}.` : `${page.basename} has that claim.`;
    const conflicts = amount(reply.conflicts);
    this.report(conflicts ? `${outcome} It may contradict ${count(conflicts, "other claim")}.` : outcome, reply);
    await this.refreshStatus();
  }

  async showHistory() {
    const page = this.app.workspace.getActiveFile();
    if (!page) throw new Error("Open a page first.");
    const reply = await this.run(["history", "--limit=200"], [page.path]);
    new HistoryModal(this.app, page.basename, reply).open();
  }

  async lint() {
    await this.saveEditors();
    const reply = await this.run(["lint"]);
    const found = [count(reply.issues.length, "issue"), count(reply.contradictions.length, "contradiction")];
    this.report(`Lint found ${found.join(" and ")}.`, reply);
    await this.openPage(LINT_REPORT);
    await this.refreshStatus();
  }

  async review() {
    await this.saveEditors();
    const reply = await this.run(["review", "--note"]);
    this.report("", reply);
    await this.openPage(reply.note);
    await this.refreshStatus();
  }

  async refreshStatus() {
    const item = this.statusItem;
    if (!item) return;
    let text, detail;
    try {
      const { sync, proposals, disputes, held = [] } = await this.run(["status"]);
      const parts = [sync.lastSync ? `synced ${obsidian.moment(sync.lastSync).fromNow()}` : "not synced yet"];
      if (sync.lastError) parts.push("last sync failed");
      if (sync.unpushed) parts.push(`${sync.unpushed} unpushed`);
      if (held.length) parts.push(`${held.length} held back`);
      if (proposals) parts.push(count(proposals, "proposal"));
      if (disputes) parts.push(count(disputes, "dispute"));
      [text, detail] = [parts.join(" · "), sync.lastError || "Click to sync."];
    } catch (error) {
      [text, detail] = ["unavailable", messageOf(error)];
    }
    if (this.syncing) return;
    item.setText(`Wiki: ${text}`);
    obsidian.setTooltip(item, detail, { placement: "top" });
  }

  /** Obsidian writes a note some seconds after the last key, and the command reads only the disk. */
  async saveEditors() {
    for (const { view } of this.app.workspace.getLeavesOfType("markdown")) {
      if (view instanceof obsidian.MarkdownView) await view.save();
    }
  }

  /**
   * @param {string} path
   * @param {Hit} [hit] where to scroll to
   */
  async openPage(path, hit) {
    // Obsidian takes a moment to notice a new file, and opening it as a link would create an empty one.
    for (let tries = 0; tries < 30; tries++) {
      const file = this.app.vault.getAbstractFileByPath(obsidian.normalizePath(path));
      if (file instanceof obsidian.TFile) {
        if (!hit) return this.app.workspace.getLeaf().openFile(file);
        // A claim's own line is in the properties, which Obsidian folds away; its bullet can be seen.
        const bullet = hit.claim && this.app.metadataCache.getFileCache(file)?.blocks?.[hit.claim.id];
        const line = bullet ? bullet.position.start.line : hit.startLine - 1;
        return this.app.workspace.getLeaf().openFile(file, { eState: { line } });
      }
      await new Promise((resolve) => window.setTimeout(resolve, 100));
    }
    throw new Error(`Obsidian does not see ${path}.`);
  }

  /**
   * Runs the command, and returns its JSON.
   * @param {string[]} command
   * @param {string[]} [values]
   * @returns {Promise<any>}
   */
  async run(command, values) {
    const { executable, args, options } = await this.invocation(command, values);
    const limits = { timeout: COMMAND_TIMEOUT_MS, maxBuffer: 2 ** 28 };
    /** @type {[Failure | null, string, string]} */
    const outcome = await new Promise((resolve) => {
      execFile(executable, args, { ...options, ...limits }, (...result) => resolve(result)).stdin?.end();
    });
    return readReply(executable, ...outcome);
  }

  /**
   * How to start the command, with no shell. `values` follow `--`, so none is read as an option.
   * @param {string[]} command
   * @param {string[]} [values]
   */
  async invocation(command, values = []) {
    const { executable, gitFolder } = (await this.loadData()) ?? {};
    const { adapter } = this.app.vault;
    if (!(adapter instanceof obsidian.FileSystemAdapter)) throw new Error("This needs the desktop app.");
    if (typeof executable !== "string" || !isAbsolute(executable)) {
      throw new Error(`The plugin does not know where obsidian-bridge is. ${REPAIR}`);
    }
    const args = ["--vault", adapter.getBasePath(), ...command, "--json", "--", ...values];
    const PATH = [process.env.PATH, gitFolder].filter(Boolean).join(delimiter);
    // What is done here is the person's, even in an Obsidian that an agent started.
    const env = { ...process.env, PATH, OBSIDIAN_BRIDGE_ACTOR: undefined };
    return { executable, args, options: { env, windowsHide: true } };
  }

  /**
   * Shows an outcome, with each warning the first time that it comes.
   * @param {string} message
   * @param {{warnings: string[]}} reply
   */
  report(message, { warnings }) {
    const fresh = warnings.filter((warning) => !this.shownWarnings.has(warning));
    for (const warning of fresh) this.shownWarnings.add(warning);
    const text = [message, ...fresh].join("\n").trim();
    if (text) new obsidian.Notice(text, fresh.length ? ERROR_NOTICE_MS : undefined);
  }

  /** @param {() => Promise<unknown>} work */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      new obsidian.Notice(messageOf(error), ERROR_NOTICE_MS);
    }
  }
}

/** Keeps one `search-server` process, and starts another when it is next needed if that one has ended. */
class SearchServer {
  /** @type {SearchProcess | undefined} */
  current;
  /** @type {Promise<unknown>} */
  turn = Promise.resolve();
  closed = false;

  /** @param {BridgePlugin} plugin */
  constructor(plugin) {
    this.plugin = plugin;
  }

  async warm() {
    await this.running().catch(() => {}); // a search meets the same fault, and reports it
  }

  /**
   * One query at a time, so one that is overtaken while it waits is never sent.
   * @param {string} query
   * @param {AbortSignal} signal
   * @returns {Promise<{results: Hit[], warnings: string[]}>}
   */
  search(query, signal) {
    const reply = this.turn.then(async () => {
      for (let isRetry = false; ; isRetry = true) {
        signal.throwIfAborted();
        const server = await this.running();
        const [failure, line, stderr] = await server.ask(query);
        // After an upgrade, the old process fails when it first loads a part of the new code.
        const isBroken = !failure?.killed && (!line || line.startsWith('{"error": {"code": "internal-error"'));
        if (isBroken) server.stop();
        if (!isBroken || isRetry) return readReply(server.executable, failure, line, stderr);
      }
    });
    this.turn = reply.catch(() => {});
    return reply;
  }

  async running() {
    const { executable, args, options } = await this.plugin.invocation(["search-server"]);
    if (this.closed) throw new Error("The plugin was turned off.");
    if (!this.current || this.current.ended || this.current.executable !== executable) {
      this.current?.stop();
      this.current = new SearchProcess(executable, args, options);
    }
    return this.current;
  }

  close() {
    this.closed = true;
    this.current?.stop();
  }
}

/** It takes a line and gives a line. It also ends when its input closes, as when Obsidian crashes. */
class SearchProcess {
  ended = false;
  stderr = "";
  /** @type {(failure: Failure | null, line: string) => void} */
  answer = () => {};

  /**
   * @param {string} executable
   * @param {string[]} args
   * @param {import("child_process").SpawnOptionsWithoutStdio} options
   */
  constructor(executable, args, options) {
    this.executable = executable;
    this.child = spawn(executable, args, options);
    const { stdin, stdout, stderr } = this.child;
    createInterface(stdout).on("line", (line) => this.answer(null, line));
    stderr.setEncoding("utf8").on("data", (text) => (this.stderr = (this.stderr + text).slice(-2000)));
    stdin.on("error", () => {}); // the process is gone, which `close` reports
    this.child.on("error", (error) => this.stop(error));
    this.child.on("close", (code, signal) => this.stop({ code: signal ?? code }));
    // An idle server is no reason for its parent to stay alive.
    for (const handle of /** @type {any[]} */ ([this.child, stdin, stdout, stderr])) handle.unref?.();
  }

  /**
   * @param {string} query
   * @returns {Promise<[Failure | null, string, string]>}
   */
  ask(query) {
    return new Promise((resolve) => {
      const timer = window.setTimeout(() => this.stop({ killed: true }), COMMAND_TIMEOUT_MS);
      this.answer = (failure, line) => {
        window.clearTimeout(timer);
        resolve([failure, line, this.stderr]);
      };
      if (this.ended) this.answer(null, "");
      else this.child.stdin.write(`${JSON.stringify(query)}\n`);
    });
  }

  /** @param {Failure} [cause] */
  stop(cause = {}) {
    this.ended = true;
    this.answer(cause, "");
    this.child.stdin.end();
    if (this.child.pid) this.child.kill(); // one that could not be started has none
  }
}

/** @extends {obsidian.SuggestModal<Hit>} */
class SearchModal extends obsidian.SuggestModal {
  /** @type {AbortController | undefined} */
  pending;
  /** @type {Promise<Hit[]>} */
  latest = Promise.resolve([]);

  /** @param {BridgePlugin} plugin */
  constructor(plugin) {
    super(plugin.app);
    this.plugin = plugin;
    this.setPlaceholder("Search pages and claims");
    plugin.searchServer.warm();
  }

  /** @param {string} query */
  getSuggestions(query) {
    this.pending?.abort();
    this.pending = new AbortController();
    this.latest = this.search(query.trim(), this.pending.signal);
    return this.latest;
  }

  /**
   * An overtaken search answers with the newest one's hits, so the list never goes back to older ones.
   * @param {string} query
   * @param {AbortSignal} signal
   * @returns {Promise<Hit[]>}
   */
  async search(query, signal) {
    if (!query) return [];
    await new Promise((resolve) => window.setTimeout(resolve, TYPING_PAUSE_MS));
    if (signal.aborted) return this.latest;
    try {
      const reply = await this.plugin.searchServer.search(query, signal);
      this.plugin.report("", reply);
      // A backend may find files outside the vault, which Obsidian cannot open.
      if (!signal.aborted) return reply.results.filter((hit) => hit.corpus === "wiki");
    } catch (error) {
      if (!signal.aborted) new obsidian.Notice(messageOf(error), ERROR_NOTICE_MS);
    }
    return signal.aborted ? this.latest : [];
  }

  /**
   * @param {Hit} hit
   * @param {HTMLElement} element
   */
  renderSuggestion(hit, element) {
    element.createDiv({ text: hit.title });
    element.createDiv({ text: hit.claim ? describe(hit.claim) : hit.snippet, cls: "suggestion-note" });
  }

  /** @param {Hit} hit */
  onChooseSuggestion(hit) {
    return this.plugin.attempt(() => this.plugin.openPage(hit.path, hit));
  }

  onClose() {
    super.onClose();
    this.getSuggestions(""); // drops a search that still waits
  }
}

/** @extends {obsidian.FuzzySuggestModal<obsidian.TFile>} */
class PageModal extends obsidian.FuzzySuggestModal {
  /**
   * @param {obsidian.App} app
   * @param {obsidian.TFile} first
   * @param {(page: obsidian.TFile) => unknown} choose
   */
  constructor(app, first, choose) {
    super(app);
    this.first = first;
    this.choose = choose;
    this.setPlaceholder("Which page is this claim about?");
  }

  getItems() {
    const pages = this.app.vault.getMarkdownFiles().filter((file) => !/^(_views|reports)\//.test(file.path));
    return [this.first, ...pages.filter((file) => file !== this.first)];
  }

  /** @param {obsidian.TFile} page */
  getItemText(page) {
    return page.path;
  }

  /** @param {obsidian.TFile} page */
  onChooseItem(page) {
    return this.choose(page);
  }
}

class HistoryModal extends obsidian.Modal {
  /**
   * @param {obsidian.App} app
   * @param {string} name
   * @param {{events: HistoryEvent[], more: boolean, warnings: string[]}} reply
   */
  constructor(app, name, { events, more, warnings }) {
    super(app);
    this.titleEl.setText(`History of ${name}`);
    for (const text of warnings) this.contentEl.createEl("p", { text, cls: "mod-warning" });
    if (!events.length) this.contentEl.createEl("p", { text: "Nothing is recorded yet. Sync first." });
    for (const event of events) {
      const entry = this.contentEl.createEl("p");
      const date = obsidian.moment(event.date).format("YYYY-MM-DD HH:mm");
      const isClaim = event.before || event.after;
      const change = `${isClaim ? "claim" : "page"} ${event.change}`;
      entry.createEl("strong", { text: `${date} · ${event.actor} · ${change}` });
      if (!isClaim && event.summary) entry.createDiv({ text: event.summary });
      if (event.before) entry.createDiv().createEl("del", { text: describe(event.before) });
      if (event.after) entry.createDiv({ text: describe(event.after) });
      if (event.reason) entry.createDiv().createEl("em", { text: event.reason });
    }
    if (more) this.contentEl.createEl("p", { text: "`obsidian-bridge history` lists the older changes." });
  }
}

/**
 * The reply decides, not the exit code: lint exits with 1 when it has findings to show.
 * @param {string} executable
 * @param {Failure | null} failure
 * @param {string} stdout
 * @param {string} stderr
 */
function readReply(executable, failure, stdout, stderr) {
  if (failure?.killed) throw new Error("obsidian-bridge took too long, and was stopped.");
  let reply;
  try {
    reply = JSON.parse(stdout);
  } catch {
    const cause = stderr.trim().split("\n").pop() || failure?.code || "no answer";
    throw new Error(`${executable} did not run (${cause}). ${REPAIR}`);
  }
  if (reply.error) throw new Error(`${reply.error.message} ${reply.error.hint}`);
  return reply;
}

/** @param {Claim} claim */
function describe({ text, status, confidence }) {
  return `${text} (${status}${typeof confidence === "number" ? `, confidence ${confidence}` : ""})`;
}

/** @param {unknown} value a list, a number or a flag */
function amount(value) {
  return Array.isArray(value) ? value.length : Number(value ?? 0);
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

module.exports = BridgePlugin;
