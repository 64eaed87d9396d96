package tornadonative.testkit.sequence;

import java.nio.IntBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import tornadonative.testkit.plans.Plan;
import tornadonative.testkit.plans.Plan.Arena;
import tornadonative.testkit.plans.Plan.Copy;
import uk.ac.manchester.tornado.runtime.common.TornadoOptions;

/**
 * One thread's random calls, with a plain array as the model of each buffer. It orders its work only in ways that the
 * contract guarantees, so any difference from the model is the library's fault.
 */
public final class Sequence<Q, E> {
    private static final int KIB = 1024 / Integer.BYTES;
    private static final int MARGIN = 3;
    private static final int UNTOUCHED = 0x5A5A5A5A;
    private static final int QUEUES = 3;
    private static final int MOST_BUFFERS = 8;
    private static final int EVENT_RING = 64;
    private static final int MOST_POLLS = 200;

    /** A buffer and what it holds once all work on it has ended. */
    public record Modelled(long buffer, int[] model) {
    }

    private final class Step {
        private final Ledger<Q> ledger;
        private final long place;
        private E event;

        Step(Ledger<Q> ledger, E event) {
            this.ledger = ledger;
            this.place = ledger.count();
            this.event = event;
        }
    }

    private final class Owned {
        private final Modelled data;
        private Step last;

        Owned(Modelled data) {
            this.data = data;
        }
    }

    private final Plan<Q, E> plan;
    private final Mix mix;
    private final SplittableRandom random;
    /** Idle buffers, through which the threads pass data to each other. */
    private final Queue<Modelled> exchange;
    private final List<Ledger<Q>> ledgers = new ArrayList<>();
    private final List<Owned> buffers = new ArrayList<>();
    private final Deque<Step> recent = new ArrayDeque<>();
    private final List<Arena> arenas;
    private final int arenaInts;
    private final long scratch;
    private int arenaUsed;
    private long intsChecked;
    private long operations;

    public Sequence(Plan<Q, E> plan, Mix mix, long seed, Queue<Modelled> exchange) throws Exception {
        this.plan = plan;
        this.mix = mix;
        this.random = new SplittableRandom(seed);
        this.exchange = exchange;
        arenaInts = (Collections.max(mix.edgesKib()) + 1024) * KIB;
        arenas = List.of(plan.arena(arenaInts * Integer.BYTES, false), plan.arena(arenaInts * Integer.BYTES, true));
        scratch = plan.allocate(Integer.BYTES);
        while (ledgers.size() < QUEUES) {
            ledgers.add(new Ledger<>(plan.openQueue()));
        }
    }

    public long bytesCompared() {
        return intsChecked * Integer.BYTES;
    }

    /** The transfers, launches and waits so far, and the releases of their events: each is a native call or more. */
    public long operations() {
        return operations;
    }

    /** Compares every buffer with its model, and gives back all buffers and events. The queues stay. */
    public void rest() throws Exception {
        for (Modelled left = exchange.poll(); left != null; left = exchange.poll()) {
            buffers.add(new Owned(left));
        }
        for (Owned buffer : buffers) {
            transfer(any(ledgers), buffer, false, 0, buffer.data.model().length);
        }
        // So that a plan has its kernel from its first rest on, however few steps it has taken.
        note(ledgers.get(0), plan.add(ledgers.get(0).queue, scratch, 1, 1, null));
        finishAll();
        releaseBuffersAndEvents();
    }

    public void close() throws Exception {
        for (Ledger<Q> ledger : ledgers) {
            plan.closeQueue(ledger.queue);
        }
        releaseBuffersAndEvents();
        plan.free(scratch);
        plan.close();
    }

    public void takeStep() throws Exception {
        int choice = random.nextInt(100);
        if ((choice < 10 || choice == 99) && random.nextInt(mix.churnRarity()) > 0) {
            return;
        } else if (buffers.isEmpty() || choice < 6 && buffers.size() < MOST_BUFFERS) {
            acquire();
            return;
        }
        Owned buffer = any(buffers);
        // Long runs on one queue are what the shortcuts are for.
        boolean stays = buffer.last != null && ledgers.contains(buffer.last.ledger) && random.nextInt(4) > 0;
        Ledger<Q> ledger = stays ? buffer.last.ledger : any(ledgers);
        if (choice < 10) {
            giveUp(buffer);
        } else if (choice < 65) {
            int capacity = buffer.data.model().length;
            int count = random.nextInt(4) == 0 ? capacity : Math.min(capacity, drawSize(2));
            transfer(ledger, buffer, random.nextBoolean(), random.nextInt(capacity - count + 1), count);
        } else if (choice < 90) {
            runTasks(ledger, buffer);
        } else if (choice < 97) {
            complete(buffer.last);
        } else if (choice < 99) {
            TornadoOptions.TORNADO_PROFILER = random.nextInt(4) == 0;
        } else if (ledger != ledgers.get(0)) {
            // The first queue stays for good, so that whatever a queue hoards shows.
            finish(ledger);
            ledgers.remove(ledger);
            plan.closeQueue(ledger.queue);
            ledgers.add(new Ledger<>(plan.openQueue()));
        }
    }

    /** In ints; near an edge once in {@code rarity} times. Six of them are the size of a context block. */
    private int drawSize(int rarity) {
        if (random.nextInt(rarity) == 0) {
            return any(mix.edgesKib()) * KIB + random.nextInt(-1, 2);
        }
        return random.nextInt(4) == 0 ? 6 : 1 + random.nextInt(1 << random.nextInt(1, 16));
    }

    private void acquire() throws Exception {
        Modelled passedOn = random.nextBoolean() ? exchange.poll() : null;
        if (passedOn != null) {
            buffers.add(new Owned(passedOn));
            return;
        }
        int count = drawSize(mix.largeRarity()) + random.nextInt(2) * random.nextInt(60);
        Owned buffer = new Owned(new Modelled(plan.allocate((long) count * Integer.BYTES), new int[count]));
        buffers.add(buffer);
        transfer(any(ledgers), buffer, true, 0, count);
    }

    private void giveUp(Owned buffer) throws Exception {
        buffers.remove(buffer);
        if (random.nextBoolean() || exchange.size() >= MOST_BUFFERS) {
            plan.free(buffer.data.buffer());
        } else {
            complete(buffer.last);
            exchange.add(buffer.data);
        }
    }

    private void runTasks(Ledger<Q> ledger, Owned buffer) throws Exception {
        int[] model = buffer.data.model();
        int count = Math.min(model.length, 1 + random.nextInt(256));
        int amounts = 1 + random.nextInt(3);
        for (int tasks = random.nextInt(4) == 0 ? 24 : 1; tasks > 0; tasks--) {
            int amount = 1 + random.nextInt(amounts);
            E after = orderAfter(buffer.last, ledger);
            buffer.last = note(ledger, plan.add(ledger.queue, buffer.data.buffer(), count, amount, after));
            // The upload of the block, and its event.
            operations += 2;
            for (int i = 0; i < count; i++) {
                model[i] += amount;
            }
        }
    }

    private void transfer(Ledger<Q> ledger, Owned buffer, boolean upload, int at, int count) throws Exception {
        int[] model = buffer.data.model();
        int[] before = new int[count + 2 * MARGIN];
        Arrays.fill(before, UNTOUCHED);
        int[] expected = before.clone();
        if (upload) {
            int value = random.nextInt(4);
            for (int i = 0; i < count; i++) {
                model[at + i] = value + i * (2 * value + 1) * 0x9E3779B1;
            }
        }
        System.arraycopy(model, at, expected, MARGIN, count);

        boolean onHeap = random.nextInt(3) == 0;
        Arena arena = any(arenas);
        int start = onHeap ? 0 : reserve(before.length);
        IntBuffer host = onHeap
                ? IntBuffer.allocate(before.length) : arena.bytes().asIntBuffer().slice(start, before.length);
        host.put(0, upload ? expected : before);
        Copy copy = new Copy(upload, random.nextBoolean(), buffer.data.buffer(), (long) at * Integer.BYTES,
                (long) count * Integer.BYTES, onHeap ? host.array() : null, arena.address(),
                (long) (start + MARGIN) * Integer.BYTES);
        buffer.last = note(ledger, plan.copy(ledger.queue, copy, orderAfter(buffer.last, ledger)));

        Runnable check = () -> {
            int wrong = host.mismatch(IntBuffer.wrap(expected));
            if (wrong >= 0) {
                throw new AssertionError("int " + (wrong - MARGIN) + " is wrong after " + copy);
            }
            intsChecked += upload ? 0 : count;
            // The library must be done with the memory by now.
            host.put(0, before);
        };
        if (onHeap && (upload || !plan.fillsArraysLater())) {
            check.run();
        } else {
            ledger.onCompletion(check);
        }
        if (copy.blocking()) {
            ledger.reachEnd();
        }
    }

    private int reserve(int count) throws Exception {
        if (arenaUsed + count > arenaInts) {
            finishAll();
            arenaUsed = 0;
        }
        arenaUsed += count;
        return arenaUsed - count;
    }

    /** Makes the next command of {@code ledger} follow {@code step}, and gives the event for it to wait for, if any. */
    private E orderAfter(Step step, Ledger<Q> ledger) throws Exception {
        if (step == null || step.ledger == ledger || step.ledger.hasReached(step.place)) {
            return null;
        }
        if (step.event != null && random.nextInt(3) == 0) {
            return step.event;
        }
        complete(step);
        return null;
    }

    /** Waits on the host, in any of the ways there are. */
    private void complete(Step step) throws Exception {
        if (step == null || step.ledger.hasReached(step.place)) {
            return;
        }
        switch (random.nextInt(step.event == null ? 2 : 4)) {
            case 0 -> finish(step.ledger);
            case 1 -> {
                Copy unrelated = new Copy(true, true, scratch, 0, Integer.BYTES, new int[1], 0, 0);
                note(step.ledger, plan.copy(step.ledger.queue, unrelated, null));
                step.ledger.reachEnd();
            }
            case 2 -> plan.await(step.event);
            default -> {
                // A driver need not make progress for a caller that only asks.
                for (int polls = 1; !plan.isComplete(step.event); polls++) {
                    if (polls == MOST_POLLS) {
                        plan.await(step.event);
                    }
                }
            }
        }
        operations++;
        step.ledger.reach(step.place);
    }

    private Step note(Ledger<Q> ledger, E event) throws Exception {
        if (recent.size() == EVENT_RING) {
            Step oldest = recent.remove();
            plan.release(oldest.event);
            oldest.event = null;
        }
        operations += 2;
        recent.add(new Step(ledger, event));
        return recent.getLast();
    }

    private void finish(Ledger<Q> ledger) throws Exception {
        plan.finish(ledger.queue);
        ledger.reachEnd();
    }

    private void finishAll() throws Exception {
        for (Ledger<Q> ledger : ledgers) {
            finish(ledger);
        }
    }

    private void releaseBuffersAndEvents() throws Exception {
        while (!recent.isEmpty()) {
            plan.release(recent.remove().event);
        }
        while (!buffers.isEmpty()) {
            plan.free(buffers.remove(0).data.buffer());
        }
    }

    private <T> T any(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
