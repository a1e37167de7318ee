<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Closure;

/** A row of the table. */
final class Workload
{
    /**
     * @param string $name ends in its size, if there are several: `bind-list-1000`
     * @param string $unit what the figures are for, such as a row
     * @param Closure(Sample): array<string, float> $measure runs in the sample's process
     * @param list<Contestant> $contestants those that have the feature
     * @param list<Target> $targets
     * @param OwnNode|null $node for a wide workload that needs a server; the main ones share one
     * @param bool $isRepeated false if one long sample stands for all rounds
     */
    public function __construct(
        public readonly string $name,
        public readonly string $unit,
        public readonly Closure $measure,
        public readonly array $contestants = Contestant::CLIENTS,
        public readonly array $targets = [],
        public readonly ?OwnNode $node = null,
        public readonly bool $isRepeated = true,
    ) {}

    /** @return array{string, int}|null the name that its sizes share, and its size */
    public function size(): ?array
    {
        return preg_match('/^(.+)-(\d+)[a-z]*$/', $this->name, $parts) === 1 ? [$parts[1], (int) $parts[2]] : null;
    }

    /** @return list<Contestant> the peers that do the same work */
    public function rivals(): array
    {
        // The pure-PHP client discovers no cluster.
        return str_contains($this->name, 'connect') ? Contestant::C_EXTENSIONS : Contestant::PEERS;
    }
}
