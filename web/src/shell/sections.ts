import {
  CalendarCheck,
  ChartColumn,
  Database,
  FileText,
  FileUp,
  GitCompareArrows,
  ListChecks,
  MoonStar,
  PenLine,
  Sunrise,
  Wallet,
  type LucideIcon,
} from "lucide-react";
import type { ComponentType } from "react";

import type { Messages } from "../i18n/en";
import { AccountsPage } from "../pages/accounts/AccountsPage";
import { BreaksPage } from "../pages/breaks/BreaksPage";
import { CorrectionsPage } from "../pages/corrections/CorrectionsPage";
import { FilesPage } from "../pages/files/FilesPage";
import { JobsPage } from "../pages/jobs/JobsPage";
import { MonthEndPage } from "../pages/month-end/MonthEndPage";
import { SqlPage } from "../pages/sql/SqlPage";
import { StatementsPage } from "../pages/statements/StatementsPage";
import { SwapPage } from "../pages/swap/SwapPage";
import { TodayPage } from "../pages/today/TodayPage";
import { WindowsPage } from "../pages/windows/WindowsPage";
import type { Role } from "../session/user";

export interface Section {
  name: keyof Messages["sections"];
  path: string;
  icon: LucideIcon;
  page: ComponentType;
  needs: Role;
  /** The heading that it comes first under. */
  startsGroup?: "book" | "tools";
  /** The figure of the day's status that the menu shows beside it. */
  tally?: "open_breaks" | "approvals";
}

export const sections: Section[] = [
  { name: "today", path: "/", icon: Sunrise, page: TodayPage, needs: "viewer" },
  { name: "breaks", path: "/breaks", icon: GitCompareArrows, page: BreaksPage, needs: "viewer", tally: "open_breaks" },
  { name: "files", path: "/files", icon: FileUp, page: FilesPage, needs: "viewer" },
  {
    name: "corrections",
    path: "/corrections",
    icon: PenLine,
    page: CorrectionsPage,
    needs: "viewer",
    tally: "approvals",
  },
  { name: "accounts", path: "/accounts", icon: Wallet, page: AccountsPage, needs: "merchant", startsGroup: "book" },
  { name: "statements", path: "/statements", icon: FileText, page: StatementsPage, needs: "merchant" },
  { name: "swap", path: "/swap", icon: MoonStar, page: SwapPage, needs: "viewer" },
  { name: "monthEnd", path: "/month-end", icon: CalendarCheck, page: MonthEndPage, needs: "viewer" },
  { name: "windows", path: "/windows", icon: ChartColumn, page: WindowsPage, needs: "viewer", startsGroup: "tools" },
  { name: "jobs", path: "/jobs", icon: ListChecks, page: JobsPage, needs: "viewer" },
  { name: "sql", path: "/sql", icon: Database, page: SqlPage, needs: "viewer" },
];
