// The parts of docs/openapi.yaml that the pages read.

declare namespace Api {
    interface Why { reason: string; command: string }
    interface Action {
        name: string;
        operation: string;
        arguments: { id?: string; host?: string; usd?: number; tokens?: number };
    }
    interface Refusal extends Why { actions: Action[] }
    interface Cap { usd: number | null; tokens: number | null }
    interface Spend {
        cost_usd: number;
        calls: number;
        estimated_calls: number;
        unpriced_calls: number;
        tokens: { total: number };
    }
    interface Today extends Spend { since: string; cap: Cap }
    interface Cost extends Spend {
        since: string | null;
        today: Today;
        by_job: Record<string, Spend>;
        by_role: Record<string, Spend>;
        by_model: Record<string, Spend>;
        by_day: Record<string, Spend>;
        titles: Record<string, string>;
        caps: Record<string, Cap>;
    }

    interface Card extends Why {
        id: string;
        title: string;
        state: string;
        phase: string;
        hold: string;
        actions: Action[];
        branch: string;
        cost_usd: number;
        created_at: string;
        changed_at: string;
    }
    interface Size { files: number; added: number; removed: number }
    interface Job extends Card {
        size: Size | null;
        name: string;
        repo: string;
        verified: boolean;
        evidence: "none" | "passes" | "proven" | "checks_changed";
        evidence_label: string;
        evidence_text: string;
        ready_for_review: boolean;
        changed_nothing: boolean;
        left_out: string[];
        pull_request: string | null;
        pull_request_text: string;
    }
    interface Task extends Card {
        job: string;
        parent: string | null;
        role: string;
        needs_person: boolean;
        depends_on: string[];
        strikes: number;
        priority: string;
        notes: string[];
        refusals: Refusal[];
    }
    interface Detail extends Card {
        body: string;
        acceptance_criteria: string[];
        notes: string[];
        refusals: Refusal[];
        history: { from: string | null; to: string; reason: string; at: string }[];
        comments: { author: string; body: string; at: string }[];
        attempts: Attempt[];
        time: { text: string };
    }
    interface EvidencePoint { text: string; output: string; alert: boolean }
    interface Evidence { points: EvidencePoint[] }
    interface JobDetail extends Job, Detail {
        evidence_detail: Evidence;
        mode: string;
        after: string[];
        base_branch: string;
        base: string;
        tip: string;
        cap: Cap;
        tasks: Task[];
    }
    interface TaskDetail extends Task, Detail { summary: string; assumptions: string[]; conflicts: string[] }
    interface Status {
        jobs: Job[];
        tasks: Task[];
        paused: boolean;
        pauses: Why[];
        unused_files: Why[];
        today: Today;
        slots: { used: number; total: number };
        settings_error: string | null;
    }

    interface Attempt {
        id: string;
        job: string;
        task: string | null;
        kind: "agent" | "verify" | "base_check" | "goal_check" | "probe";
        number: number;
        role: string;
        state: string;
        outcome: string;
        reason: string;
        summary: string;
        message: string;
        exit_code: number | null;
        command: string;
        commit: string;
        started_at: string;
        finished_at: string | null;
    }
    interface Run extends Attempt { title: string; cost_usd: number }
    interface Attempts { attempts: Run[]; slots: number }
    interface Log { text: string; next: number; size: number; done: boolean }
    interface Context { context: string; prompt: string }
    interface Diff { patch: string; truncated: boolean; live: boolean }
    interface Change {
        path: string;
        old_path: string | null;
        kind: "added" | "modified" | "deleted" | "renamed";
        added: number;
        removed: number;
        fold: "none" | "generated" | "lockfile" | "binary";
        holds_push: boolean;
        from: string;
        to: string;
    }
    interface Content { size: number; text?: string; media_type?: string; base64?: string }
    interface Match {
        attempt: string;
        job: string;
        card: string;
        title: string;
        role: string;
        label: string;
        stream: string;
        line: number;
        text: string;
        at: string;
    }
    interface Matches { matches: Match[]; truncated: boolean }

    interface Handoffs {
        roles: { name: string; tasks: number; running: number }[];
        edges: { from: string; to: string; kind: string; count: number }[];
    }
    interface Role {
        name: string;
        description: string;
        kind: string;
        agent: string;
        model: string;
        runtime: string;
        read_only: boolean;
    }
    interface File {
        path: string;
        text: string;
        version: string;
        read_only: boolean;
        locked: string[];
        warnings: string[];
    }
    interface Health { findings: { severity: string; topic: string; text: string; mend: string }[] }
    interface Reply { message: string; changed: { id: string; title: string; state: string }[] }
}
