<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Benches\Report\Result;

/** What this driver means to reach in one quantity. */
final class Target
{
    /** @param list<Contestant> $against */
    private function __construct(
        private readonly string $quantity,
        private readonly float $bound,
        private readonly array $against,
    ) {}

    /** @param list<Contestant> $against of which the best counts */
    public static function timesBetter(string $quantity, float $ratio, array $against = Contestant::PEERS): self
    {
        return new self($quantity, $ratio, $against);
    }

    /** @return list<self> */
    public static function inWallAndCpu(float $ratio, array $against = Contestant::PEERS): array
    {
        return [new self('wall', $ratio, $against), new self('cpu', $ratio, $against)];
    }

    public static function nearTheLimit(string $quantity, float $ratio): self
    {
        return new self($quantity, $ratio, [Contestant::Limit]);
    }

    public static function atMost(string $quantity, float $figure): self
    {
        return new self($quantity, $figure, []);
    }

    /** A real server takes most of the wall time. */
    public function holdsOnAnyServer(): bool
    {
        return $this->quantity !== 'wall';
    }

    /** Says how it is missed. Nothing if it is met, or if a contestant that it needs did not run. */
    public function miss(Result $result): ?string
    {
        if ($this->against === []) {
            $isMissed = $result->figure(Contestant::Ours, $this->quantity) > $this->bound;

            return $isMissed ? "{$this->quantity} over {$this->bound}" : null;
        }
        $reached = $result->timesBetter($this->quantity, $this->against);
        if ($reached === null) {
            return null;
        }
        if ($this->against === [Contestant::Limit]) {
            $isMissed = (1 / $reached) > $this->bound;

            return $isMissed
                ? sprintf('%s %.2fx the limit, not %s', $this->quantity, 1 / $reached, $this->bound)
                : null;
        }

        return $reached < $this->bound ? sprintf('%s %.2fx, not %s', $this->quantity, $reached, $this->bound) : null;
    }
}
