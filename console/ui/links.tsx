import { Link } from "wouter";
import type { SchedulingDomain } from "../api/types.ts";
import { to } from "../shell/address.ts";

type Props = Readonly<{ name: string; domain?: SchedulingDomain }>;

export function HostLink({ name, domain }: Props) {
  return <Link href={to.host(name, domain)}>{name}</Link>;
}

export function PipelineLink({ name, domain }: Props) {
  return <Link href={to.pipelines({ domain, name })}>{name}</Link>;
}
