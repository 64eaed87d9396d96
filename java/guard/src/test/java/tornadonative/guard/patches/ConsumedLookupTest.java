package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.guard.MakeBelieveTornado.GUARD;
import static tornadonative.guard.MakeBelieveTornado.USUAL;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tornadonative.guard.MakeBelieveTornado;

class ConsumedLookupTest {
    /** The graph consumes "a" and "b" from one producer, and "c" from another. */
    private static final String PROGRAM = "programs.Consumed a b c d null";
    private static final String ANSWERS = "true true true false false";

    @Test
    void theAnswersStayAndNeedNoStream() throws Exception {
        assertEquals(List.of(ANSWERS, "with a stream"), USUAL.run(PROGRAM).quietLines());
        assertEquals(List.of(ANSWERS, "without a stream"), USUAL.run(PROGRAM, GUARD).quietLines());
    }

    @Test
    void aReleaseThatConsumesNothingGetsNoWarning() throws Exception {
        assertEquals(List.of(ANSWERS, "with a stream"),
                MakeBelieveTornado.with("isPersistentObject", "isListed").run(PROGRAM, GUARD).quietLines());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "arrays.contains(array)|!arrays.contains(array)",
        "anyMatch(arrays|allMatch(arrays",
        ".filter(Objects::nonNull)|''",
    })
    void anotherRuleIsLeftAlone(String known, String unknown) throws Exception {
        MakeBelieveTornado.with(known, unknown).run("programs.Consumed", GUARD)
                .assertLeftOut("consumed-lookup", "TornadoVMInterpreter");
    }
}
