import { Component, type ReactNode } from "react";
import { Page } from "../ui/page.tsx";
import { Failure } from "../ui/states.tsx";

type State = Readonly<{ error?: Error }>;

/** A page that breaks, as it may once the server has been upgraded, leaves the others standing. */
export class SafetyNet extends Component<Readonly<{ children: ReactNode }>, State> {
  override state: State = {};

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Failure error={error} retry={() => location.reload()} />
      </Page>
    );
  }
}
