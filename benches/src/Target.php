<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** How many times better than the best of some other clients we mean to be, in one quantity. */
final class Target
{
    /** @param list<string> $against */
    public function __construct(
        public readonly string $quantity,
        public readonly float $ratio,
        public readonly array $against,
    ) {}

    /**
     * Says how the target stands, or nothing if a client that it needs did not run.
     *
     * @param array<string, array<string, float>> $medians by client, then by quantity
     */
    public function verdict(array $medians): ?string
    {
        $others = array_column(array_intersect_key($medians, array_flip($this->against)), $this->quantity);
        if ($others === [] || !isset($medians['ours'])) {
            return null;
        }
        $reached = fdiv(min($others), $medians['ours'][$this->quantity]);
        $outcome = $reached >= $this->ratio ? '' : ' MISSED';

        return $this->against === ['limit']
            ? sprintf('%s %.2fx the limit (%.2f)%s', $this->quantity, 1 / $reached, 1 / $this->ratio, $outcome)
            : sprintf('%s %.1fx (%s)%s', $this->quantity, $reached, $this->ratio, $outcome);
    }
}
