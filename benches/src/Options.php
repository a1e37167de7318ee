<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use InvalidArgumentException;

/** The command line, which scripts/bench documents. */
final class Options
{
    private const NAMES = [
        ...['extension', 'c-extension', 'tuned-c-extension', 'pure-php', 'canned-server'],
        ...['server', 'record-from', 'rounds', 'seconds', 'chart'],
    ];

    /**
     * @param array<string, string> $values
     * @param list<string> $chosen the workloads' names
     */
    private function __construct(
        private readonly array $values,
        private readonly array $chosen,
    ) {}

    /** @param list<string> $arguments */
    public static function parse(array $arguments): self
    {
        [$values, $chosen] = [[], []];
        while ($arguments !== []) {
            $argument = array_shift($arguments);
            if (!str_starts_with($argument, '--')) {
                array_push($chosen, ...self::names($argument));
                continue;
            }
            [$name, $value] = explode('=', substr($argument, 2), 2) + [1 => null];
            $values[$name] = match (true) {
                $name === 'count' => '',
                !in_array($name, self::NAMES, true) => throw new InvalidArgumentException("unknown option: --{$name}"),
                default => $value ?? array_shift($arguments) ?? throw new InvalidArgumentException(
                    "--{$name} needs a value",
                ),
            };
        }

        return new self($values, $chosen ?: (isset($values['server']) ? Suite::FOR_SERVER : self::names('main')));
    }

    /** @return list<Workload> */
    public function workloads(Suite $suite): array
    {
        return array_values(array_intersect_key($suite->workloads(), array_flip($this->chosen)));
    }

    public function has(string $name): bool
    {
        return isset($this->values[$name]);
    }

    public function text(string $name): ?string
    {
        return $this->values[$name] ?? null;
    }

    public function path(string $name): ?string
    {
        $path = $this->text($name);

        return (
            $path === null
                ? null
                : (realpath($path) ?: throw new InvalidArgumentException("--{$name}: no such file: {$path}"))
        );
    }

    public function number(string $name, Suite $suite): float
    {
        $value = $this->text($name) ?? $suite->defaults()[$name];
        if (!is_numeric($value) || $value <= 0) {
            throw new InvalidArgumentException("--{$name} must be a number above 0, '{$value}' given");
        }

        return (float) $value;
    }

    /** @return array{string, int}|null */
    public function address(string $name): ?array
    {
        $value = $this->text($name);
        if ($value !== null && !preg_match('/^(.+):(\d+)$/', $value, $parts)) {
            throw new InvalidArgumentException("--{$name} must be host:port, '{$value}' given");
        }

        return $value === null ? null : [$parts[1], (int) $parts[2]];
    }

    /** @return list<string> the workloads of a suite, the one of this name, or else those whose names start so */
    private static function names(string $word): array
    {
        $all = array_keys(Suite::Main->workloads() + Suite::Wide->workloads());

        return match (true) {
            $word === 'all' => $all,
            Suite::tryFrom($word) !== null => array_keys(Suite::from($word)->workloads()),
            in_array($word, $all, true) => [$word],
            default => array_values(preg_grep('/^' . preg_quote($word, '/') . '/', $all))
                ?: throw new InvalidArgumentException(
                    "no workload starts with '{$word}'; there are: " . implode(', ', $all),
                ),
        };
    }
}
