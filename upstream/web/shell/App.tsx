import { useLayoutEffect, useRef } from "preact/hooks";
import { Asks } from "../composer/Asks";
import { Composer } from "../composer/Composer";
import { Gauges } from "../composer/Controls";
import { Queue } from "../composer/Queue";
import { Transcript } from "../conversation/Transcript";
import { baseName, titleOf } from "../format";
import { PAGES, PageView } from "../pages";
import { directory, go, pageName, sessionID } from "../state/address";
import { link } from "../state/connection";
import { conversation } from "../state/conversation";
import { branch } from "../state/project";
import { dialog, dismissToast, isSplit, sidebar, sidePanel, toasts, uncover } from "../state/view";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";
import { Banners } from "./Banners";
import { Sidebar } from "./Sidebar";
import { SidePanel } from "./SidePanel";
import { SignIn } from "./SignIn";

const lonePage = () => PAGES.find(({ name, standsAlone }) => standsAlone && name === pageName.value);

function Header() {
  const session = sessionID.value;
  const info = conversation.value?.info.value;
  return (
    <div class="header">
      <Button icon="left" label="Show or hide the sessions" onClick={sidebar.toggle} />
      {info?.parentID && (
        <Button icon="back" label="Back to the parent session" onClick={() => go({ session: info.parentID })} />
      )}
      <h1 class="cut">{lonePage()?.title ?? (info ? titleOf(info) : session ? "Session" : "New session")}</h1>
      {PAGES.filter((page) => session || !page.needsSession).map(({ name, title, icon }) => (
        <Button
          key={name}
          class="chip"
          icon={icon}
          label={title}
          pressed={pageName.value === name}
          onClick={() => go({ session, page: pageName.value === name ? undefined : name })}
        >
          <span class="page-title">{title}</span>
        </Button>
      ))}
      {session && <Button icon="right" label="Show or hide the details" onClick={sidePanel.toggle} />}
    </div>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <span class="logo large">
        <Icon name="prompt" />
      </span>
      <h2>What shall we work on?</h2>
      <p class="muted">
        <Icon name="folder" /> {baseName(directory.value)}
        {branch.value && (
          <>
            <Icon name="branch" /> {branch.value}
          </>
        )}
      </p>
    </div>
  );
}

function Content() {
  const open = conversation.value;
  if (!open) return <Welcome />;
  if (open.problem.value) return <p class="welcome muted">{open.problem.value}</p>;
  return <Transcript key={open.id} open={open} />;
}

/** A popover, so that it shows above an open dialog. */
function Toasts() {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current?.togglePopover?.(false);
    element.current?.togglePopover?.(true);
  }, [toasts.value]);
  return (
    <div ref={element} class="toasts" role="status" popover="manual">
      {toasts.value.map((toast) => (
        <div key={toast.text} class={`toast ${toast.tone ?? ""}`}>
          <p>{toast.text}</p>
          <Button icon="close" label="Dismiss" onClick={() => dismissToast(toast)} />
        </div>
      ))}
    </div>
  );
}

function Workspace() {
  const open = conversation.value;
  const page = PAGES.find(({ name }) => name === pageName.value);
  return (
    <div class="workspace">
      {sidebar.isOpen() && <Sidebar />}
      <main class={isSplit.value ? "split" : open || page ? undefined : "fresh"}>
        <Header />
        {(!page || isSplit.value) && <Content />}
        {page && <PageView key={page.name} page={page} />}
        <div class="dock column" hidden={!!lonePage()}>
          <Banners />
          <Queue />
          <Asks />
          <Composer />
          <Gauges />
        </div>
      </main>
      {open && sidePanel.isOpen() && <SidePanel open={open} />}
      {(sidebar.covering.value || sidePanel.covering.value) && (
        <button type="button" class="scrim" aria-label="Back to the conversation" onClick={uncover} />
      )}
    </div>
  );
}

export function App() {
  return (
    <>
      {link.value === "locked" ? <SignIn /> : <Workspace />}
      {dialog.value}
      <Toasts />
    </>
  );
}
