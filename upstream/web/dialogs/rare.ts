// The dialogs that the first load does without. They are small, so they come in one file.
export { Context } from "./Context";
export { listCalls, showCall } from "./calls";
export { Help } from "./Help";
export { PanelDialog } from "./PanelDialog";
export { Settings } from "./Settings";
export { Status } from "./Status";
export { Trust } from "./Trust";
