import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { storedToken } from "../api/client.ts";
import { useStatus } from "../api/queries.ts";
import type { Caller } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { sentence } from "../ui/format.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Notice } from "../ui/states.tsx";
import { to } from "./address.ts";
import logo from "./logo.svg";
import { Pages } from "./pages.tsx";
import { SafetyNet } from "./safety-net.tsx";
import { signOut } from "./sign-in.tsx";
import { chooseTheme, useTheme } from "./theme.ts";

const sections: readonly (readonly [title: string, icon: IconName, ...paths: string[]])[] = [
  ["Fleet", "fleet", to.fleet()],
  ["Decisions", "decisions", to.decisions(), to.shadow()],
  ["Try", "try", to.try()],
  ["Maintenance", "maintenance", to.maintenance()],
  ["Reservations", "reservations", to.reservations()],
  ["Pipelines", "pipelines", to.pipelines()],
  ["Sources", "sources", to.sources()],
];

type Props = Readonly<{ caller: Caller; isConnected: boolean }>;

export function Frame({ caller, isConnected }: Props) {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  // As after a real page load, the keyboard and a screen reader begin at the top.
  useEffect(() => {
    const wasPage = shownPath.current.startsWith("/console/");
    if (shownPath.current !== path && wasPage) {
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    shownPath.current = path;
  }, [path]);

  return (
    <div className="frame">
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <header className="sidebar">
        <Link className="brand" href={to.fleet()}>
          <img src={logo} alt="" width={26} height={26} />
          Berth
        </Link>
        <nav aria-label="Sections">
          {sections.map(([title, icon, ...paths]) => (
            <Link
              key={title}
              href={paths[0] ?? ""}
              aria-current={paths.some((it) => path.startsWith(it)) ? "page" : undefined}
            >
              <Icon name={icon} />
              {title}
            </Link>
          ))}
        </nav>
        <About caller={caller} isConnected={isConnected} />
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <Banner isConnected={isConnected} />
        <SafetyNet key={path}>
          <Pages />
        </SafetyNet>
      </main>
    </div>
  );
}

function Banner({ isConnected }: Pick<Props, "isConnected">) {
  const problem = useStatus().data?.domains.find((it) => it.route && it.problem)?.problem;
  if (isConnected && !problem) return null;
  return (
    <div className="banner">
      <Notice tone="warn" role="alert">
        {isConnected
          ? sentence(`Berth cannot place: ${problem}`)
          : "The connection to Berth is lost. This is the last that it said, and the console keeps trying."}
      </Notice>
    </div>
  );
}

function About({ caller, isConnected }: Props) {
  const status = useStatus().data;
  const other = useTheme() === "dark" ? "light" : "dark";
  return (
    <div className="about">
      <div className="about-state">
        {!isConnected && <Badge tone="bad">Disconnected</Badge>}
        {isConnected && status && (
          <Badge tone={status.ready ? "good" : "warn"}>
            {status.ready ? (status.shadow ? "Shadow mode" : "Ready") : "Not ready"}
          </Badge>
        )}
        <small>{[caller.role, status && `v${status.version}`].filter(Boolean).join(" · ")}</small>
      </div>
      <button
        type="button"
        className="button quiet"
        aria-label={`Switch to the ${other} theme`}
        title={`Switch to the ${other} theme`}
        onClick={() => chooseTheme(other)}
      >
        <Icon name={other} />
      </button>
      {storedToken.get() && (
        <button
          type="button"
          className="button quiet"
          aria-label="Sign out"
          title="Sign out"
          onClick={signOut}
        >
          <Icon name="leave" />
        </button>
      )}
    </div>
  );
}
