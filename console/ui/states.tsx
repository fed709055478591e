import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { hasStatus, Unreachable } from "../api/client.ts";
import type { Tone } from "./badge.tsx";
import { sentence } from "./format.ts";
import { Icon, type IconName } from "./icon.tsx";

type NoticeProps = Readonly<{ tone: Tone; role?: "alert" | "status"; children: ReactNode }>;

export function Notice({ tone, role, children }: NoticeProps) {
  return (
    <div className={`notice ${tone}`} role={role ?? (tone === "bad" ? "alert" : undefined)}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

type EmptyProps = Readonly<{ icon: IconName; title: string; children?: ReactNode }>;

export function Empty({ icon, title, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
    </div>
  );
}

export function Failure({ error, retry }: Readonly<{ error: Error; retry(): unknown }>) {
  const isFinal = hasStatus(error, 400) || hasStatus(error, 404);
  return (
    <Notice tone="bad">
      {sentence(error.message)}{" "}
      {!isFinal && (
        <button type="button" className="link" onClick={() => retry()}>
          Try again
        </button>
      )}
    </Notice>
  );
}

type LoadedProps<T> = Readonly<{
  query: UseQueryResult<T>;
  /** Says what takes the time, where it may be long. */
  waiting?: string;
  children(data: T): ReactNode;
}>;

/** The last answer stays while the next ones fail. A lost connection has a banner of its own. */
export function Loaded<T>({ query, waiting, children }: LoadedProps<T>) {
  const { data, error, refetch } = query;
  const isExplained = data !== undefined && error instanceof Unreachable;
  return (
    <>
      {error && !isExplained && <Failure error={error} retry={refetch} />}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <div className="loading" role="status">
          <span className="spinner" />
          {waiting ?? "Loading…"}
        </div>
      )}
    </>
  );
}
