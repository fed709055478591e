import { to } from "../../shell/address.ts";
import { Tabs } from "../../ui/fields.tsx";

export function JournalTabs({ isShadow }: Readonly<{ isShadow: boolean }>) {
  const tabs = [
    { text: "Journal", href: to.decisions(), isCurrent: !isShadow },
    { text: "Shadow report", href: to.shadow(), isCurrent: isShadow },
  ];
  return <Tabs label="Views" tabs={tabs} />;
}
