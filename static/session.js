// Clears a page once its session has ended, so that the next person at a computer cannot read it.
{
  const { account, endsIn } = document.currentScript.dataset;

  function leaveFor(address) {
    document.body.style.display = "none";
    location.replace(address);
  }

  // Each page tells the other tabs whose account is open. The sign-in page says nobody's.
  if (account !== undefined) {
    const tabs = new BroadcastChannel("account");
    tabs.onmessage = ({ data }) => data === account || leaveFor("/");
    tabs.postMessage(account);
  }

  if (endsIn) {
    // The clock is read each second, because one long timer would stop while the computer sleeps.
    const endsAt = Date.now() + (Number(endsIn) + 1) * 1000;
    const watch = setInterval(() => {
      if (Date.now() < endsAt) return;
      clearInterval(watch);
      leaveFor("/signin/?ended");
    }, 1000);
  }
}
