// The screen that every kind of work shares. Each new item is swapped into #editor, and "editor:ready" follows.
import "./editor/announcements.js";
import "./editor/clock.js";
import "./editor/custom.js";
import "./editor/flag.js";
import "./editor/keys.js";
import { announce } from "./editor/requests.js";
import "./editor/sides.js";

document.addEventListener("DOMContentLoaded", announce);
