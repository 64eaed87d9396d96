package tornadonative.guard.plans;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** All the graphs of one execution plan. TornadoVM itself mostly sees just the one that {@code withGraph} chose. */
public final class Plan {
    private final List<Snapshot> graphs = new ArrayList<>();
    /** The {@code ExecutorFrame}, which has the plan's number. Null before the first execution. */
    private Object frame;
    private boolean open;
    private boolean fellBack;
    private boolean newlyChosen;

    Plan(Object[] immutables) {
        for (Object immutable : immutables) {
            Snapshot graph = Snapshot.of(immutable);
            if (!graphs.contains(graph)) {
                graphs.add(graph);
            }
        }
    }

    public List<Snapshot> graphs() {
        return graphs;
    }

    /** Of {@code graphs}, the one that ran last before {@code later}, or last of all if that is null. */
    public static Snapshot ranBefore(List<Snapshot> graphs, Snapshot later) {
        long bound = later == null ? Long.MAX_VALUE : later.lastRun();
        Snapshot latest = null;
        for (Snapshot graph : graphs) {
            if (graph.lastRun() < bound && graph.lastRun() > (latest == null ? 0 : latest.lastRun())) {
                latest = graph;
            }
        }
        return latest;
    }

    /** Whether one of its executions has run as sequential Java. */
    public boolean hasFallenBack() {
        return fellBack;
    }

    /**
     * The graph that {@code withGraph} has chosen since the last execution, or null. A download or a release is then
     * meant for that graph. A choice that is left over from an execution says nothing about them.
     */
    public Snapshot newChoice(List<?> selected) {
        return newlyChosen && selected.size() == 1 ? Snapshot.of(selected.get(0)) : null;
    }

    public void setNewlyChosen(boolean chosen) {
        newlyChosen = chosen;
    }

    public boolean hasRun() {
        return frame != null;
    }

    /** Whether another plan that is open includes this graph of ours. */
    public synchronized boolean sharesWithOpenPlan(Snapshot graph) {
        return graph.users.get() > (open ? 1 : 0);
    }

    /** Whether none of its graphs has been part of two plans that have run. */
    public boolean hasItsGraphsToItself() {
        for (Snapshot graph : graphs) {
            if (graph.usersEver.get() > 1) {
                return false;
            }
        }
        return true;
    }

    /** A plan is open from an execution until it is closed, after which it may be executed again. */
    public synchronized void setOpen(boolean nowOpen) {
        if (open != nowOpen) {
            open = nowOpen;
            for (Snapshot graph : graphs) {
                graph.users.addAndGet(nowOpen ? 1 : -1);
                if (nowOpen) {
                    graph.startPlan();
                }
            }
        }
    }

    /** A graph acts on the queue and the code of the plan that ran it last. This makes it act on this plan's. */
    public void claim(Snapshot graph) {
        if (frame != null && graphs.contains(graph)) {
            Reflect.set(graph.graph(), "executionPlanId", Reflect.call(frame, "getExecutionPlanId"));
        }
    }

    record Recording(Consumer<Object> execution, Plan plan, Object frame) implements Consumer<Object> {
        @Override
        public void accept(Object immutable) {
            if (!plan.hasRun()) {
                for (Snapshot member : plan.graphs) {
                    member.usersEver.incrementAndGet();
                }
            }
            plan.frame = frame;
            plan.setOpen(true);
            Snapshot graph = Snapshot.of(immutable);
            graph.run(execution);
            plan.fellBack |= graph.leftResultsOnHost() && graph.ranAsJava();
        }
    }
}
