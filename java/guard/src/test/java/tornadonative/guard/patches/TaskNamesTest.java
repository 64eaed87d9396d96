package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.guard.MakeBelieveTornado.GUARD;
import static tornadonative.guard.MakeBelieveTornado.USUAL;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tornadonative.guard.MakeBelieveTornado;

class TaskNamesTest {
    /** The graph "g" has the tasks "a" and "b.c". Each argument is the names in one scheduler. */
    private static final String PROGRAM = "programs.Names g.a g.b.c x,g.b.c g g. g.b ga h.a gg.a g.a.a a x,y";
    private static final List<String> ANSWERS = List.of("true true true false false false false false false false "
            + "false false");

    @Test
    void theAnswersStay() throws Exception {
        assertEquals(ANSWERS, USUAL.run(PROGRAM).quietLines());
        assertEquals(ANSWERS, USUAL.run(PROGRAM, GUARD).quietLines());
    }

    @Test
    void theWorkDoesNotGrowWithTheSchedulersNames() throws Exception {
        String program = "programs.Names g.x,g.y,g.z";
        assertEquals(List.of("false 6 ids read"), USUAL.run(program, "-Dcount").quietLines());
        assertEquals(List.of("false 2 ids read"), USUAL.run(program, GUARD, "-Dcount").quietLines());
    }

    @Test
    void aReleaseThatAsksNameByNameGetsTheSameAnswersForLessWork() throws Exception {
        MakeBelieveTornado older = MakeBelieveTornado.with("checkGridSchedulerNames", "checkEachName");
        assertEquals(ANSWERS, older.run(PROGRAM, GUARD).quietLines());
        assertEquals(List.of("false 0 ids read"), older.run("programs.Names h.a,h.b", GUARD, "-Dcount").quietLines());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {"\".\" + task|\":\" + task", "anyMatch(this|allMatch(this"})
    void anotherRuleIsLeftAlone(String known, String unknown) throws Exception {
        MakeBelieveTornado.with(known, unknown).run(PROGRAM, GUARD).assertLeftOut("task-names", "TornadoTaskGraph");
    }
}
