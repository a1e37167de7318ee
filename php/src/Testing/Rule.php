<?php

declare(strict_types=1);

namespace Cassandra\Testing;

/** Requests that Nodes::on() has picked. Calling one of these methods says what happens to them, and arms the rule. */
final class Rule
{
    /**
     * @internal
     *
     * @param array<string, mixed> $match
     */
    public function __construct(
        private readonly Control $control,
        private readonly array $match,
    ) {}

    /** Answers with an error, and does not carry the request out. */
    public function fail(ServerError $error, float $delay = 0): void
    {
        $this->arm(false, ['error' => $error->fields], $delay);
    }

    /** Carries the request out, and answers with an error all the same. */
    public function applyThenFail(ServerError $error, float $delay = 0): void
    {
        $this->arm(true, ['error' => $error->fields], $delay);
    }

    /** Carries a write out, and answers that its replicas timed out. */
    public function applyThenTimeOut(string $writeType = 'SIMPLE'): void
    {
        $this->applyThenFail(ServerError::writeTimeout(writeType: $writeType));
    }

    /** Closes the connection, and does not carry the request out. */
    public function hangUp(float $delay = 0): void
    {
        $this->arm(false, 'hang_up', $delay);
    }

    /** Carries the request out, and closes the connection instead of answering. */
    public function applyThenHangUp(float $delay = 0): void
    {
        $this->arm(true, 'hang_up', $delay);
    }

    /** Neither carries the request out nor answers, so the client's own timeout ends it. */
    public function ignore(): void
    {
        $this->arm(false, 'silence', 0);
    }

    /** Carries the request out and never answers. */
    public function applyThenIgnore(): void
    {
        $this->arm(true, 'silence', 0);
    }

    /** Carries the request out and holds its answer back. Later requests on the connection overtake it. */
    public function delay(float $seconds): void
    {
        $this->arm(true, 'answer', $seconds);
    }

    private function arm(bool $applies, mixed $ending, float $delay): void
    {
        $reaction = ['applies' => $applies, 'ending' => $ending, 'delay_millis' => Control::milliseconds($delay)];
        $this->control->send('add_rule', $this->match + ['reaction' => $reaction]);
    }
}
